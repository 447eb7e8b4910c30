"""Typed options, whose faults are told in the words of their flags."""

from keyword import iskeyword
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    model_validator,
)

from boss_data.errors import UsageError, unknown
from boss_data.files import user_path
from boss_data.manifests.terms import license_name

Value = TypeVar("Value")

LANGUAGE_TAG = r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*$"


def _listed(given: Any) -> Any:
    """Take "a,b" and ["a,b", "c"] as lists, as people type them."""
    parts = [str(given)] if isinstance(given, str | int) else given
    if not isinstance(parts, list | tuple) or not all(isinstance(part, str) for part in parts):
        return given
    return [name.strip() for part in parts for name in part.split(",")]


def flag_of(option: str) -> str:
    return option.rstrip("_").replace("_", "-")


def usual_case(language_tag: str) -> str:
    """Write a BCP 47 tag as in zh-Hant-HK. The Hub refuses a language in capitals."""
    standard, mark, private = language_tag.lower().partition("-x-")
    language, *subtags = standard.split("-")
    cased = (part.upper() if len(part) == 2 else part.title() if len(part) == 4 else part for part in subtags)
    return "-".join([language, *cased]) + mark + private


def folder_or_name(given: Any) -> Any:
    return path if isinstance(given, str | Path) and given and (path := user_path(given)).is_dir() else str(given)


Several = Annotated[tuple[Value, ...], BeforeValidator(_listed)]
UserPath = Annotated[Path, AfterValidator(user_path)]
FolderOrName = Annotated[Path | str, BeforeValidator(folder_or_name)]
LanguageTag = Annotated[str, Field(pattern=LANGUAGE_TAG), AfterValidator(usual_case)]
License = Annotated[str, Field(pattern=r"\S", max_length=200), AfterValidator(license_name)]


class Options(BaseModel):
    """A field's description is its flag's help, and its title stands for the value there."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    name: ClassVar[str] = ""

    @model_validator(mode="wrap")
    @classmethod
    def _explain_wrong_option(cls, options: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if isinstance(options, dict):  # --from is from_ in Python, and either in a recipe
            options = {f"{key}_" if iskeyword(str(key)) else key: value for key, value in options.items()}
        try:
            return validate(options)
        except ValidationError as error:
            fault = error.errors()[0]
            option = str(fault["loc"][0])
            if option not in cls.model_fields:
                raise UsageError(unknown(f"{cls.name} option".strip(), option, list(cls.model_fields))) from None
            given = fault["input"] if isinstance(fault["input"], str | int | float | Path) else "as given"
            raise UsageError(f"--{flag_of(option)} {given}: {fault['msg']}.") from None
