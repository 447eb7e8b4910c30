"""The datasets that boss-data builds, one module each."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from boss_data.errors import BossDataError
from boss_data.pipeline.builder import Builder
from boss_data.plugins import Registry, spelt

if TYPE_CHECKING:
    from boss_data.builders.age import Age as Age
    from boss_data.builders.conversations import Conversations as Conversations
    from boss_data.builders.dialect_aqa import DialectAqa as DialectAqa
    from boss_data.builders.dialect_chitchat import DialectChitchat as DialectChitchat
    from boss_data.builders.diarisation import Diarisation as Diarisation
    from boss_data.builders.disfluency import Disfluency as Disfluency
    from boss_data.builders.esd_zh import EsdZh as EsdZh
    from boss_data.builders.loasr import Loasr as Loasr
    from boss_data.builders.multiturn_memory import MultiturnMemory as MultiturnMemory
    from boss_data.builders.noise import Noise as Noise
    from boss_data.builders.nonverbal import Nonverbal as Nonverbal

BUILDERS = Registry(
    "builder",
    {
        "dialect-chitchat": "boss_data.builders.dialect_chitchat:DialectChitchat",
        "dialect-aqa": "boss_data.builders.dialect_aqa:DialectAqa",
        "multiturn-memory": "boss_data.builders.multiturn_memory:MultiturnMemory",
        "esd-zh": "boss_data.builders.esd_zh:EsdZh",
        "age": "boss_data.builders.age:Age",
        "nonverbal": "boss_data.builders.nonverbal:Nonverbal",
        "loasr": "boss_data.builders.loasr:Loasr",
        "diarisation": "boss_data.builders.diarisation:Diarisation",
        "conversations": "boss_data.builders.conversations:Conversations",
        "noise": "boss_data.builders.noise:Noise",
        "disfluency": "boss_data.builders.disfluency:Disfluency",
    },
)


def builder_named(name: str) -> type[Builder]:
    builder = BUILDERS.load(name)
    # A manifest finds its builder again by that name.
    if not (isinstance(builder, type) and issubclass(builder, Builder) and builder.name == spelt(name)):
        raise BossDataError(f'The entry point {name} must be a subclass of Builder whose name is "{spelt(name)}".')
    return builder


def __getattr__(name: str) -> Any:
    """Import a builder's class when it is asked for."""
    for place in BUILDERS.built_in.values():
        if place.endswith(f":{name}"):
            return resolve_name(place)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
