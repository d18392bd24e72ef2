"""Showing arrays and tables. Only what is shown is downloaded."""

from serrate._native import Array, Table

_EDGE = 3
_MOST_VALUES = 40


def of_array(x: Array) -> str:
    shape = ", ".join("var" if size is None else str(size) for size in x.shape)
    return f"<serrate.Array {_items(x, _MOST_VALUES)} of {x.dtype}[{shape}] on {x.device}>"


def of_table(table: Table) -> str:
    columns = {name: table.column(name) for name in table.names}
    names = [name if name.isprintable() else repr(name) for name in columns]
    types = [_item_type(column) for column in columns.values()]
    name_width, type_width = (max(map(len, each), default=0) for each in (names, types))
    lines = [
        f"{name:{name_width}}  {item_type:{type_width}}  {_items(column, _MOST_VALUES // 4)}"
        for name, item_type, column in zip(names, types, columns.values(), strict=True)
    ]
    return "\n".join([f"A table of {len(table)} rows on {table.device}", *lines])


def _item_type(x: Array) -> str:
    text = str(x.dtype)
    for size in reversed(x.shape[1:]):
        text = f"[{text}]" if size is None else f"[{text}; {size}]"
    return text


def _items(x: Array, room: int) -> str:
    """It shows about `room` values at most, or else two of each list."""
    is_whole = x.size <= room and len(x) <= room and x.ndim <= 3
    edge = max(1, min(_EDGE, room // 2**x.ndim))
    if is_whole or len(x) <= 2 * edge:
        return f"[{', '.join(_each(x, room if is_whole else room // max(len(x), 1)))}]"
    first, last = (_each(part, room // (2 * edge)) for part in (x[:edge], x[-edge:]))
    return f"[{', '.join([*first, '...', *last])}]"


def _each(x: Array, room: int) -> list[str]:
    if x.ndim == 1:
        return [str(value) for value in x.to_numpy()]
    return [_items(row, room) if room or row.ndim == 1 else "[...]" for row in x]
