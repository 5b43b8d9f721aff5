"""The building blocks of requests: strict objects, numbers, text, and the error that they raise."""

import json
import math
import unicodedata
from typing import Annotated, Any, ClassVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from ..settings import PREFIX, Limits
from .hints import key_hint

MAX_SEED = 2**53 - 1  # the largest whole number that every JSON reader keeps
ASK_FOR_LESS = "Ask for less"


class InvalidError(ValueError):
    """A fault in a request. Its path leads on from the value that was being read."""

    def __init__(self, detail: str, *path: str | int) -> None:
        super().__init__(detail)
        self.path = path


def over_limit(limits: Limits, name: str, amount: str, remedy: str = ASK_FOR_LESS) -> str:
    """Return two sentences: the amount that is over the named limit, and the remedy with the setting."""
    what = Limits.model_fields[name].description
    most = getattr(limits, name)
    return f"{amount} {what}, and the limit is {most:,} ({name}). {remedy}, or raise {PREFIX}{name.upper()}."


def require_within(
    info: ValidationInfo, name: str, amount: float, *path: str | int, remedy: str = ASK_FOR_LESS
) -> None:
    """Refuse an amount over the named limit. The limits in force are the validation's context."""
    limits = info.context or Limits()
    if amount > getattr(limits, name):
        shown = f"{int(amount):,}" if amount < 1e18 else "over 10^18"
        raise InvalidError(over_limit(limits, name, f"This takes {shown}", remedy), *path)


def describe(value: object) -> str:
    """Return a JSON value in a few words, for an error message."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case str():
            return f"the text {value[:40]!r}"
        case list():
            return f"a list of {len(value)}"
        case dict():
            return "an object"
        case float():
            return json.dumps(value)
        case int() if abs(value) < 1e30:
            return str(value)
    return "a huge number"


def unboxing_hint(value: object) -> str:
    """Return a hint for R's users if the value is a list of one, which is how jsonlite sends a scalar."""
    return " From R, set auto_unbox = TRUE." if isinstance(value, list) and len(value) == 1 else ""


def _describe_defaults(schema: dict[str, Any]) -> None:
    """Move each default into its field's description.

    Client generators take `default` to mean that a field is always there: openapi-typescript makes
    it required, and openapi-python-client sends it.
    """
    for field in schema.get("properties", {}).values():
        default = field.pop("default", None)
        description = field.get("description", "")
        if default is not None and "Default:" not in description:
            field["description"] = f"{description} Default: {json.dumps(default)}.".lstrip()


class Strict(BaseModel):
    """An object that takes no unknown key, and no string or boolean for a number."""

    model_config = ConfigDict(
        strict=True,
        extra="forbid",
        allow_inf_nan=False,
        arbitrary_types_allowed=True,
        json_schema_extra=_describe_defaults,
    )

    misplaced: ClassVar[dict[str, str]] = {}  # keys that belong elsewhere, with what to do about each

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        known = cls.__pydantic_fields__
        for key in data if isinstance(data, dict) else ():
            if key not in known:
                raise InvalidError(f"Unknown key {key[:40]!r}. {cls._hint(key[:40])}", key[:200])
        return data

    @classmethod
    def _hint(cls, key: str) -> str:
        if key in cls.misplaced:
            return cls.misplaced[key]
        return f"{key_hint(key, cls.model_fields)}The keys here are: {', '.join(cls.model_fields)}."


def _whole(value: Any) -> Any:
    """Return a whole float as an integer, because MATLAB writes a million as 1.0E+6."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def listed(value: Any) -> Any:
    """Return a lone value as a list of one, which is how R and MATLAB send such a list."""
    return [value] if isinstance(value, int | float | str) else value


def _printable(text: str, info: ValidationInfo) -> str:
    require_within(info, "max_text_length", len(text))
    for character in text:
        if unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") or character in "\ufffe\uffff":
            raise InvalidError(f"The character U+{ord(character):04X} is not printable. Remove it.")
    return text


def _number_as_text(value: Any) -> Any:
    if type(value) is float and not math.isfinite(value):
        raise InvalidError("Expected text or a finite number, but got NaN or Infinity.")
    if value == "":
        raise InvalidError("The name is empty. Give one, or leave the key out.")
    return str(value) if type(value) in (int, float) else value


WHOLE = BeforeValidator(_whole)
Index = Annotated[int, Field(ge=0), WHOLE]
Count = Annotated[int, Field(ge=1), WHOLE]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED), WHOLE]
Text = Annotated[str, AfterValidator(_printable)]
Name = Annotated[Text, BeforeValidator(_number_as_text, json_schema_input_type=str | float)]
