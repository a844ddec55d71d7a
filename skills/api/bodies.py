"""JSON in and out."""

import json
from typing import Any

import orjson
from django.http import HttpResponse
from pydantic import BaseModel, ConfigDict, model_validator

from skills.json_values import check_json

# SQLite gives raw statements their times without a zone.
OPTIONS = orjson.OPT_UTC_Z | orjson.OPT_NAIVE_UTC


class Body(BaseModel):
    """A request's body. An unknown field is refused, since it is most often a misspelt one."""

    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _storable(cls, data: Any) -> Any:
        check_json(data)
        return data


def to_json(data: Any) -> bytes:
    try:
        return orjson.dumps(data, option=OPTIONS)
    except orjson.JSONEncodeError:
        # Valid JSON that orjson does not write: integers beyond 64 bits, and escaped halves of surrogate pairs.
        return json.dumps(data, default=lambda value: orjson.loads(orjson.dumps(value, option=OPTIONS))).encode()


def answer(data: Any, status: int = 200) -> HttpResponse:
    """Send `data`, or JSON that is already bytes. The tests, not each request, check it against the schema."""
    content = data if isinstance(data, bytes) else to_json(data)
    return HttpResponse(content, status=status, content_type="application/json")
