"""Columns, as Arrow stores them and as the Hub's `datasets` library names them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

AUDIO = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
TEXT = pa.string()


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    meaning: str


def common_columns(measurements: Mapping[str, pa.DataType]) -> list[Column]:
    return [
        Column("id", TEXT, "Unique in the dataset, and safe as a file name"),
        Column("audio", AUDIO, "16-bit mono FLAC"),
        Column("duration", pa.float64(), "Seconds, from the decoded samples"),
        Column("text", TEXT, "What is said"),
        Column("language", TEXT, "BCP 47 tag"),
        Column("speaker", TEXT, "Who says it"),
        Column("source", TEXT, "Where the row's content came from"),
        Column("license", TEXT, "The strictest terms of all that went into the row"),
        Column("speech_origin", TEXT, "`recorded`, `model`, or `rule-driven` for a model steered by dialect rules"),
        Column("qc", pa.struct(measurements.items()), "What the checks measured"),
    ]


def arrow_schema(columns: Sequence[Column], sample_rate: int) -> pa.Schema:
    features = {column.name: _stored_feature(column.type, sample_rate) for column in columns}
    return pa.schema(
        [(column.name, column.type) for column in columns],
        metadata={"huggingface": json.dumps({"info": {"features": features}})},
    )


def card_features(fields: Sequence[Column] | pa.StructType, sample_rate: int) -> list[dict[str, Any]]:
    """Describe columns for a card's `dataset_info`, which wins when a config is loaded by name."""
    return [{"name": field.name, **_card_feature(field.type, sample_rate)} for field in fields]


def _stored_feature(kind: pa.DataType, sample_rate: int) -> Any:
    if kind == AUDIO:
        # Evaluators that open the shards directly, such as TELEVAL, need the bytes and fail on a decoder.
        return {"_type": "Audio", "sampling_rate": sample_rate, "decode": False}
    if pa.types.is_struct(kind):
        return {field.name: _stored_feature(field.type, sample_rate) for field in kind}
    return {"_type": "Value", "dtype": _dtype(kind)}


def _card_feature(kind: pa.DataType, sample_rate: int) -> dict[str, Any]:
    if kind == AUDIO:
        return {"dtype": {"audio": {"sampling_rate": sample_rate}}}
    if pa.types.is_struct(kind):
        return {"struct": card_features(kind, sample_rate)}
    return {"dtype": _dtype(kind)}


def _dtype(kind: pa.DataType) -> str:
    return {"double": "float64", "float": "float32"}.get(str(kind), str(kind))
