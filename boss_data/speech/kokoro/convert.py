"""Read the weights of the torch network out of Kokoro's ONNX graph."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

# From a weight's name in the graph, or its node's, to the torch parameter. The first match wins.
RENAMES = {
    r"encoder\.bert\.embeddings\.LayerNorm": "prosody.albert.embedding_norm",
    r"encoder\.bert\..*\.embedding_hidden_mapping_in": "prosody.albert.widen",
    r"encoder\.bert\..*\.attention\.LayerNorm": "prosody.albert.attention_norm",
    r"encoder\.bert\..*\.full_layer_layer_norm": "prosody.albert.output_norm",
    r"encoder\.bert\..*\.(\w+_embeddings|query|key|value|dense|ffn|ffn_output)": r"prosody.albert.\1",
    r"encoder\.bert_encoder": "prosody.albert.narrow",
    r"encoder\.text_encoder\.cnn\.(\d)\.0": r"prosody.sounds.convs.\1",
    r"encoder\.text_encoder\.cnn\.(\d)\.1": r"prosody.sounds.norms.\1",
    r"encoder\.text_encoder\.(embedding|lstm)": r"prosody.sounds.\1",
    **{rf"encoder\.predictor\.text_encoder\.lstms\.{2 * n}": f"prosody.context.{n}.lstm" for n in range(3)},
    **{rf"encoder\.predictor\.text_encoder\.lstms\.{2 * n + 1}\.fc": f"prosody.context.{n}.fc" for n in range(3)},
    r"encoder\.predictor\.lstm": "prosody.duration_lstm",
    r"encoder\.predictor\.duration_proj\.linear_layer": "prosody.duration",
    r"encoder\.shared": "prosody.frame_lstm",
    r"encoder\.(?:predictor\.)?F0\.(.+)": r"prosody.pitch.blocks.\1",
    r"encoder\.(?:predictor\.)?N\.(.+)": r"prosody.energy.blocks.\1",
    r"encoder\.predictor\.F0_proj": "prosody.pitch.project",
    r"encoder\.predictor\.N_proj": "prosody.energy.project",
    r"decoder\.decoder\.F0_conv": "vocoder.body.pitch_conv",
    r"decoder\.decoder\.N_conv": "vocoder.body.energy_conv",
    r"decoder\.decoder\.asr_res\.0": "vocoder.body.sound_conv",
    r"decoder\.decoder\.generator\.m_source\.l_linear": "vocoder.excitation.mix",
    r"decoder\.decoder\.generator\.stft\.istft\.stft": "vocoder",
    r"decoder\.decoder\.(?:generator\.)?(.+)": r"vocoder.body.\1",
}


def read_weights(model: Path) -> dict[str, np.ndarray]:
    weights = {}
    for name, array in _named_arrays(onnx.load(model, format="protobuf").graph):
        module, _, parameter = name.rpartition(".")
        for pattern, replacement in RENAMES.items():
            if match := re.fullmatch(pattern, module):
                weights[f"{match.expand(replacement)}.{parameter}"] = np.array(array, order="C")
                break
    return weights


def _named_arrays(graph: onnx.GraphProto) -> Iterator[tuple[str, np.ndarray]]:
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for name, array in arrays.items():
        if ".alpha" in name or name.endswith("inverse_basis"):
            yield name, array.squeeze()
        elif not name.endswith("window_sum"):
            yield name.replace(".gamma", ".weight").replace(".beta", ".bias"), array

    # The export left these weights without names, so they take their bias's or their node's.
    for node in graph.node:
        if len(node.input) < 2 or node.input[1] not in arrays:
            continue
        module = node.name.strip("/").rpartition("/")[0].replace("/", ".")
        weight = arrays[node.input[1]]
        if node.op_type == "MatMul":
            yield f"{module}.weight", weight.T
        elif node.op_type == "LSTM":
            yield from _lstm_arrays(module, *(arrays[name] for name in node.input[1:4]))
        elif node.op_type in ("Conv", "ConvTranspose") and "istft" not in module:
            module = node.input[2].removesuffix(".bias") if len(node.input) > 2 else module
            yield f"{module}.weight", weight[:, :, None]


def _lstm_arrays(
    module: str, inputs: np.ndarray, hidden: np.ndarray, biases: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    for direction, suffix in enumerate(("l0", "l0_reverse")):
        arrays = (inputs[direction], hidden[direction], *np.split(biases[direction], 2))
        for name, array in zip(("weight_ih", "weight_hh", "bias_ih", "bias_hh"), arrays, strict=True):
            input_gate, output_gate, forget_gate, cell = np.split(array, 4)
            yield f"{module}.{name}_{suffix}", np.concatenate([input_gate, forget_gate, cell, output_gate])
