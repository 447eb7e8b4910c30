"""Small Coqui models, made and saved through its own classes."""

import json
import math

import torch
from tokenizers import Tokenizer, models, pre_tokenizers

CHARACTERS, SPEAKERS = "你好吃饭了吗今天气很我们去公园", ("ann", "bo", "cy")


def write_vits(folder, *, audible=False, language="zh-cn"):
    """Its weights are random. An `audible` one hums for each character and is silent at a full stop."""
    from TTS.tts.configs.shared_configs import CharactersConfig
    from TTS.tts.configs.vits_config import VitsArgs, VitsConfig
    from TTS.tts.models.vits import Vits

    folder.mkdir(parents=True)
    (folder / "speakers.json").write_text(json.dumps({name: number for number, name in enumerate(SPEAKERS)}))
    arguments = VitsArgs(
        hidden_channels=16, hidden_channels_ffn_text_encoder=16, num_layers_text_encoder=1, use_sdp=not audible,
        num_layers_posterior_encoder=1, num_layers_flow=1, upsample_initial_channel_decoder=32,
        init_discriminator=False, use_speaker_embedding=True, speaker_embedding_channels=8,
        speakers_file=str(folder / "speakers.json"),
    )  # fmt: skip
    letters = CharactersConfig(pad="_", blank="~", characters=CHARACTERS, punctuations="。？", phonemes="")
    config = VitsConfig(
        model_args=arguments, characters=letters, add_blank=not audible,
        text_cleaner="basic_cleaners", phoneme_language=language,
    )  # fmt: skip
    torch.manual_seed(0)
    model = Vits(config)
    with torch.no_grad():
        _make_audible(model) if audible else _stir(model)
    torch.save({"model": model.state_dict()}, folder / "model.pth")
    config.model_args.speakers_file = "/where/it/was/trained/speakers.json"
    config.save_json(folder / "config.json")
    return folder


def _stir(model):
    """Coqui starts its flows and its decoder near zero, where neither padding nor noise would show."""
    for name, weight in model.named_parameters():
        if name.startswith(("flow", "waveform_decoder")):
            weight += torch.randn_like(weight) * 0.1


def _make_audible(model):
    encoder, durations = model.text_encoder, model.duration_predictor
    silent = [
        encoder.encoder.attn_layers,
        encoder.encoder.ffn_layers,
        model.waveform_decoder.cond_layer,
        durations.proj,
    ]
    for weight in (weight for layers in silent for weight in layers.parameters()):
        weight.zero_()
    for name, weight in model.named_parameters():
        if name.endswith("bias"):
            weight.zero_()
    for mark in "。？":
        encoder.emb.weight[model.tokenizer.characters.char_to_id(mark)] = 0
    encoder.proj.weight[16:], encoder.proj.bias[16:] = 0, -20  # no noise
    durations.proj.bias += math.log(24)
    model.waveform_decoder.conv_post.weight *= 10


def write_xtts(folder):
    from TTS.tts.configs.xtts_config import XttsArgs, XttsConfig
    from TTS.tts.models.xtts import Xtts

    folder.mkdir(parents=True)
    special = ["[STOP]", "[UNK]", "[SPACE]", "[START]", "[zh-cn]"]
    symbols = [*special, *"abcdefghijklmnopqrstuvwxyz12345。？，"]
    tokenizer = Tokenizer(models.BPE({symbol: number for number, symbol in enumerate(symbols)}, [], unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.add_special_tokens(special)
    tokenizer.save(str(folder / "vocab.json"))
    arguments = XttsArgs(
        gpt_layers=1, gpt_n_model_channels=32, gpt_n_heads=2, decoder_input_dim=32, gpt_use_perceiver_resampler=True,
        gpt_number_text_tokens=len(symbols), gpt_start_text_token=3, gpt_stop_text_token=0, gpt_max_audio_tokens=60,
        gpt_num_audio_tokens=10, gpt_start_audio_token=8, gpt_stop_audio_token=9,
    )  # fmt: skip
    torch.manual_seed(0)
    config = XttsConfig(model_args=arguments)
    torch.save({"model": Xtts(config).state_dict()}, folder / "model.pth")
    stored = {"gpt_cond_latent": torch.randn(1, 32, 32), "speaker_embedding": torch.randn(1, 512, 1)}
    torch.save({"Studio": stored}, folder / "speakers_xtts.pth")
    config.save_json(folder / "config.json")
    return folder
