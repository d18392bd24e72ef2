"""Dask's names for our objects. Each names an object, since its values would need a download."""

from uuid import uuid4
from weakref import ref

# By `id`, since arrays have no hash. The reference is kept for its callback.
_tokens: dict[int, tuple[str, ref[object]]] = {}


def token_of(thing: object) -> str:
    key = id(thing)
    new = f"serrate-{uuid4().hex}", ref(thing, lambda _: _tokens.pop(key, None))
    return _tokens.setdefault(key, new)[0]


def forget(thing: object) -> None:
    _tokens.pop(id(thing), None)
