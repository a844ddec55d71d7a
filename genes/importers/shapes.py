"""Checks a tool's JSON against the part of its shape that is read."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from skills.errors import Invalid

LARGEST = 1e15
Amount = Annotated[float, Field(ge=0, le=LARGEST)]
Shape = TypeVar("Shape", bound=BaseModel)


def parse(shape: type[Shape], document: Any, what: str) -> Shape:
    try:
        return shape.model_validate(document)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = "should be an object" if fault["type"] == "model_type" else fault["msg"].removeprefix("Input ").lower()
        raise Invalid(f"In this {what}, {'.'.join(map(str, fault['loc']))}: {cause}.") from None
