"""What one server process remembers between requests."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")
MB = 1024 * 1024
# Roughly what a key and its place in the cache take, so that many small values are bounded too.
OVERHEAD = 500


class Cache(Generic[T]):
    """Holds one version of each key, within a number of bytes. The least recently used go first."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.size = 0
        self._items: OrderedDict[Hashable, tuple[Hashable, T, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, version: Hashable = None) -> T | None:
        with self._lock:
            item = self._items.get(key)
            if item is None or item[0] != version:
                return None
            self._items.move_to_end(key)
            return item[1]

    def put(self, key: Hashable, value: T, size: int, version: Hashable = None) -> T:
        size += OVERHEAD
        with self._lock:
            if replaced := self._items.pop(key, None):
                self.size -= replaced[2]
            if size <= self.limit:
                self._items[key] = (version, value, size)
                self.size += size
            while self.size > self.limit:
                self.size -= self._items.popitem(last=False)[1][2]
        return value
