"""Checks on parsed JSON."""

import json
import math
from typing import Any

from skills.errors import Invalid
from skills.text import storable

MAX_DEPTH = 50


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
