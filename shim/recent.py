"""A dictionary that drops its oldest entry when it is full, since a gateway runs for months."""

import threading
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[str, Value] = {}
        self._lock = threading.Lock()

    def get(self, key: str) -> Value | None:
        return self._values.get(key)

    def take(self, key: str) -> Value | None:
        with self._lock:
            return self._values.pop(key, None)

    def put(self, key: str, value: Value) -> None:
        with self._lock:
            self._values.pop(key, None)
            self._values[key] = value
            if len(self._values) > self._size:
                del self._values[next(iter(self._values))]

    def newest_first(self) -> list[Value]:
        with self._lock:
            return list(reversed(self._values.values()))
