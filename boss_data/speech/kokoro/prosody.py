"""The first half of Kokoro: from phoneme tokens to their sound features, durations, pitch and energy."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from boss_data.speech.kokoro.layers import STYLE_SIZE, Conv, Padding, Recurrent, StyleBlock

VOCABULARY_SIZE = 178
MAX_TOKENS = 512
WIDTH = 512


class Albert(nn.Module):
    """One transformer layer applied twelve times."""

    def __init__(self) -> None:
        super().__init__()
        self.word_embeddings = nn.Embedding(VOCABULARY_SIZE, 128)
        self.position_embeddings = nn.Embedding(MAX_TOKENS, 128)
        self.token_type_embeddings = nn.Embedding(2, 128)
        self.embedding_norm = nn.LayerNorm(128, eps=1e-12)
        self.widen = nn.Linear(128, 768)
        self.query, self.key, self.value, self.dense = (nn.Linear(768, 768) for _ in range(4))
        self.attention_norm, self.output_norm = (nn.LayerNorm(768, eps=1e-12) for _ in range(2))
        self.ffn, self.ffn_output = nn.Linear(768, 2048), nn.Linear(2048, 768)
        self.narrow = nn.Linear(768, WIDTH)

    def forward(self, tokens: Tensor, padding: Padding) -> Tensor:
        x = self.word_embeddings(tokens) + self.token_type_embeddings.weight[0]
        x = self.widen(self.embedding_norm(x + self.position_embeddings.weight[: tokens.shape[1]]))
        visible = None if padding.padded is None else ~padding.padded.view(len(tokens), 1, 1, -1)
        for _ in range(12):
            query, key, value = (
                project(x).unflatten(2, (12, 64)).transpose(1, 2) for project in (self.query, self.key, self.value)
            )
            attended = functional.scaled_dot_product_attention(query, key, value, visible)
            x = self.attention_norm(x + self.dense(attended.transpose(1, 2).flatten(2)))
            x = self.output_norm(x + self.ffn_output(functional.gelu(self.ffn(x), approximate="tanh")))
        output: Tensor = self.narrow(x)
        return output


class SoundEncoder(nn.Module):
    """What each token sounds like, whatever the voice."""

    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(VOCABULARY_SIZE, WIDTH)
        self.convs = nn.ModuleList(Conv(WIDTH, WIDTH, 5) for _ in range(3))
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(3))
        self.lstm = Recurrent(WIDTH)

    def forward(self, tokens: Tensor, padding: Padding) -> Tensor:
        x = self.embedding(tokens)
        for conv, norm in zip(self.convs, self.norms, strict=True):
            x = functional.leaky_relu(norm(conv(padding.clear_(x))), 0.2)
        return self.lstm.over(x, padding)


class ContextLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm = Recurrent(WIDTH + STYLE_SIZE)
        self.fc = nn.Linear(STYLE_SIZE, 2 * WIDTH)

    def forward(self, x: Tensor, style: Tensor, padding: Padding) -> Tensor:
        gain, shift = self.fc(style).unsqueeze(1).chunk(2, dim=2)
        normal = functional.layer_norm(self.lstm.over(_with_style(x, style), padding), (WIDTH,))
        return torch.addcmul(shift, normal, 1 + gain)


class Curve(nn.Module):
    """Two values a frame: pitch in hertz, or energy."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(
            [StyleBlock(WIDTH, WIDTH), StyleBlock(WIDTH, 256, doubles=True), StyleBlock(256, 256)]
        )
        self.project = Conv(256, 1, 1)

    def forward(self, x: Tensor, style: Tensor, padding: Padding) -> Tensor:
        for block, steps in zip(self.blocks, (padding, padding, padding.stretched(2)), strict=True):
            x = block(x, style, steps)
        curve: Tensor = self.project(x)
        return curve.squeeze(2)


class Prosody(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.albert = Albert()
        self.sounds = SoundEncoder()
        self.context = nn.ModuleList(ContextLayer() for _ in range(3))
        self.duration_lstm, self.frame_lstm = (Recurrent(WIDTH + STYLE_SIZE) for _ in range(2))
        self.duration = nn.Linear(WIDTH, 50)
        self.pitch, self.energy = Curve(), Curve()

    def read(self, tokens: Tensor, style: Tensor, padding: Padding) -> tuple[Tensor, Tensor]:
        """Return each token's context, and its duration in frames before rounding."""
        x = self.albert(tokens, padding)
        for layer in self.context:
            x = layer(x, style, padding)
        x = _with_style(x, style)
        return x, self.duration(self.duration_lstm.over(x, padding)).sigmoid().sum(2)

    def curves(self, frame_context: Tensor, style: Tensor, padding: Padding) -> tuple[Tensor, Tensor]:
        x = self.frame_lstm.over(frame_context, padding)
        return self.pitch(x, style, padding), self.energy(x, style, padding)


def _with_style(x: Tensor, style: Tensor) -> Tensor:
    return torch.cat([x, style.unsqueeze(1).expand(-1, x.shape[1], -1)], dim=2)
