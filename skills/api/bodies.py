"""JSON in and out."""

import json
import math
from typing import Any

import orjson
from django.http import HttpResponse
from pydantic import BaseModel, ConfigDict, model_validator

from skills.errors import Invalid
from skills.text import storable

MAX_DEPTH = 50


class Body(BaseModel):
    """A request's body. An unknown field is refused, since it is most often a misspelt one."""

    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _storable(cls, data: Any) -> Any:
        check_json(data)
        return data


def check_json(value: Any, field: str = "", depth: int = 0) -> None:
    """Refuse, at any depth, what Python's parser lets through but a database cannot hold."""
    if isinstance(value, str):
        storable(value, field or "body")
    elif isinstance(value, float) and not math.isfinite(value):
        raise Invalid(f"{field or 'body'}: must be a finite number, not {json.dumps(value)}.")
    elif isinstance(value, dict | list):
        if depth > MAX_DEPTH:
            raise Invalid(f"{field}: is nested more than {MAX_DEPTH} levels deep.")
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            name = f"{field}.{key}" if field else str(key)
            storable(name, name)
            check_json(item, name, depth + 1)


def to_json(data: Any) -> bytes:
    try:
        return orjson.dumps(data, option=orjson.OPT_UTC_Z)
    except orjson.JSONEncodeError:
        # Valid JSON that orjson does not write: integers beyond 64 bits, and escaped halves of surrogate pairs.
        return json.dumps(data, default=lambda value: orjson.loads(orjson.dumps(value))).encode()


def answer(data: Any, status: int = 200) -> HttpResponse:
    """Send `data`, or JSON that is already bytes. The tests, not each request, check it against the schema."""
    content = data if isinstance(data, bytes) else to_json(data)
    return HttpResponse(content, status=status, content_type="application/json")
