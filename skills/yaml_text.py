"""YAML read into text, lists and dicts that any JSON column can hold. Scalars stay as they were written."""

from collections.abc import Iterator
from typing import Any

import yaml

from skills.text import scrubbed

MAX_DEPTH = 20
MAX_VALUES = 20_000
MAX_ALIASED_CHARACTERS = 1_000_000


class TooComplex(Exception):
    pass


class Reader:
    """Reads documents under one shared budget, and notes the keys that were given twice."""

    def __init__(self) -> None:
        self.repeated_keys: list[str] = []
        self._values = 0
        self._characters = 0
        self._aliased = 0
        self._anchors: dict[str, tuple[Any, int, int, int]] = {}

    def read(self, text: str) -> Any:
        """The one document in `text`, or None if it is empty. Raises YAMLError or TooComplex."""
        self._spend(1, 0)
        # Events rather than nodes: libyaml's composer recurses in C without a limit.
        events = yaml.parse(text, Loader=yaml.CBaseLoader)
        documents = [self._node(event, events, 0)[0] for event in events if isinstance(event, yaml.NodeEvent)]
        if len(documents) > 1:
            raise yaml.YAMLError("more than one document")
        return documents[0] if documents else None

    def put(self, mapping: dict[str, Any], key: str, value: Any) -> None:
        if key in mapping:
            self.repeated_keys.append(key)
        mapping[key] = value

    def _node(self, event: Any, events: Iterator[Any], depth: int) -> tuple[Any, int]:
        """The value that starts at `event`, and how many levels it has."""
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), depth)
        _check_depth(depth)
        values, characters = self._values, self._characters
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value, height = scrubbed(event.value), 0
            self._spend(1, len(value))
        else:
            self._spend(1, 0)
            value, height = [], 0
            while not isinstance(child := next(events), yaml.CollectionEndEvent):
                item, below = self._node(child, events, depth + 1)
                value.append(item)
                height = max(height, below + 1)
            if isinstance(event, yaml.MappingStartEvent):
                value = self._mapping(value)
        if event.anchor:
            self._anchors[event.anchor] = (value, height, self._values - values, self._characters - characters)
        return value, height

    def _alias(self, anchor: str, depth: int) -> tuple[Any, int]:
        if anchor not in self._anchors:
            raise yaml.YAMLError("an alias has no anchor")
        value, height, values, characters = self._anchors[anchor]
        _check_depth(depth + height)
        self._aliased += characters
        self._spend(values, characters)
        return value, height

    def _mapping(self, items: list[Any]) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in zip(items[::2], items[1::2], strict=True):
            if not isinstance(key, str):
                raise yaml.YAMLError("a key is not text")
            sources = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(source, dict) for source in sources):
                for source in reversed(sources):
                    merged.update(source)
            else:
                self.put(own, key, value)
        return merged | own

    def _spend(self, values: int, characters: int) -> None:
        self._values += values
        self._characters += characters
        if self._values > MAX_VALUES:
            raise TooComplex(f"holds more than {MAX_VALUES:,} values")
        if self._aliased > MAX_ALIASED_CHARACTERS:
            raise TooComplex(f"repeats more than {MAX_ALIASED_CHARACTERS:,} characters through aliases")


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise TooComplex(f"is nested more than {MAX_DEPTH} levels deep")
