"""Row programs: say what happens in one row, and on a GPU it all runs as one kernel.

>>> import serrate
>>> from serrate import program as p
>>> hits = p.zip(serrate.array([[2, 5, 9], [], [4]]))
>>> p.eval(hits.filter(lambda hit: hit > 3).sum()).tolist()
[14, 0, 4]
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, overload

from numpy.typing import DTypeLike

from serrate import _native
from serrate._histogram import Histogram
from serrate._native import Array, Bins, Expr, Plan, Table, Term
from serrate._numbering import FIRST_ROW
from serrate.program._filling import Filling, Weighted, Wish, entry_records
from serrate.program._items import VALUE, Form, Record
from serrate.program._sequence import Maybe, Sequence

__all__ = [
    "Expr",
    "Filling",
    "Lookup",
    "Maybe",
    "Plan",
    "Record",
    "Row",
    "Sequence",
    "Weighted",
    "eval",
    "histogram",
    "lookup",
    "per_row",
    "plan",
    "random",
    "row_number",
    "scalar",
    "zip",
]


class Row:
    """Any one row of a table.

    `row.MET_pt` or `row["MET_pt"]` is a column's item: a value, or a sequence. `row.Jet` takes the
    columns whose names start `Jet.` or else `Jet_`, as records.
    """

    def __init__(self, table: Table) -> None:
        self.__table = table

    def __getitem__(self, name: str) -> Any:
        table = self.__table
        if name not in table:
            longer = [known for known in table.names if known.startswith(name)]
            for start in (f"{name}.", f"{name}_"):
                if names := [known for known in longer if known.startswith(start)]:
                    fields = tuple([known.removeprefix(start) for known in names])
                    return _zipped(Record, fields, [*map(table.column, names)])
        return _item_of(table.column(name))

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_Row__")):
            raise AttributeError(name)
        try:
            item = self.__dict__[name] = self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None
        return item

    def __dir__(self) -> list[str]:
        return self.__table.names


class Lookup:
    """A vector of any length, in which every row can look values up."""

    def __init__(self, values: Array) -> None:
        self._values = values

    def at(self, index: Expr | int) -> Expr:
        """The value at an index. One out of range raises when the program runs."""
        return Term.lookup_at(self._values, index)

    def get(self, index: Expr | int) -> Maybe:
        """The same, but missing if the index is out of range, which needs no wait."""
        return Maybe._of(Term.lookup_get(self._values, index), Form(Maybe, (), (VALUE,)))


def zip(*arrays: Array, **named: Array) -> Sequence:
    """The items of each row of an array. Several give tuples, and named ones records."""
    if bool(arrays) == bool(named):
        raise TypeError("`zip` takes arrays, which must all have names if one has")
    every = [*arrays, *named.values()]
    if any(array.ndim == 1 for array in every):
        raise TypeError("`zip` takes rows: to use a vector's values one to a row, use `per_row`")
    if len(arrays) == 1:
        sequence: Sequence = _item_of(arrays[0])
    else:
        names = tuple(named or range(len(arrays)))
        sequence = _zipped(Record if named else tuple, names, every)
    return sequence


def per_row(values: Array) -> Expr:
    """Each row's own value, from a vector that has one for each."""
    if values.ndim != 1:
        raise TypeError("`per_row` takes a vector: for rows, use `zip`")
    value: Expr = _item_of(values)
    return value


def lookup(values: Array) -> Lookup:
    """A vector for every row to index."""
    return Lookup(values)


def scalar(value: float) -> Expr:
    """The same value in every row. Operators and functions take plain numbers as they are."""
    return Term.of(value)


def row_number() -> Expr:
    """Each row's number, counted from the `first_row` that is passed to `eval`."""
    return Term.row_number().cast("int64")


def random(seed: int, position: Expr | None = None, dtype: DTypeLike = float) -> Expr:
    """A number from 0 up to 1 for each row, or for each position of a row.

    It depends only on the seed, the row's number and the position, on any device.
    """
    return Term.random(seed, position, dtype)


def histogram(entry: Any, *bins: Bins, weight: Expr | float | None = None) -> Filling:
    """A histogram with an entry for each row: a value, a tuple of two, or either `Weighted`."""
    return Filling(entry_records(entry, bins, weight), bins)


@overload
def eval(
    results: Filling, *, first_row: int | None = None, step_by_step: bool = False
) -> Histogram: ...
@overload
def eval(
    results: Expr | Maybe | Sequence, *, first_row: int | None = None, step_by_step: bool = False
) -> Array: ...
@overload
def eval(results: Any, *, first_row: int | None = None, step_by_step: bool = False) -> Any: ...
def eval(results: Any, *, first_row: int | None = None, step_by_step: bool = False) -> Any:
    """Works out a result, or any tuple, list or dict of them, in one pass.

    A value gives a vector, a `Maybe` a vector of those that are there, and a sequence ragged rows.
    Where their items are tuples or records, so is the result, with an array for each field.
    `step_by_step` compiles nothing, and is far slower on a GPU. Rows are numbered from
    `first_row`, which by default is 0, but differs for each piece of `map_files`.
    """
    if first_row is None:
        first_row = FIRST_ROW.get()
    wishes: list[Wish] = []
    finish = _ask(results, wishes)
    return finish(_native.evaluate(wishes, first_row, step_by_step))


def plan(results: Any, *, step_by_step: bool = False) -> Plan:
    """How `eval` would go about it. Nothing is compiled or run."""
    wishes: list[Wish] = []
    _ask(results, wishes)
    return _native.plan(wishes, step_by_step)


def _ask(result: Any, wishes: list[Wish]) -> Callable[[tuple[Any, ...]], Any]:
    """Adds what it needs to the wishes. The function makes it of what those give."""
    first = len(wishes)
    if isinstance(result, Filling):
        wishes += result._wishes
        return lambda outcomes: result._filled(*outcomes[first : first + len(result._wishes)])
    if isinstance(result, (Sequence, Maybe)) and (item := result._form.fields[0]) != VALUE:
        if item.kind not in (Record, dict, list) and not issubclass(item.kind, tuple):
            raise TypeError(f"a program cannot give {result!r}: `map` to values, tuples or records")
        fields = {name: result.map(lambda it, name=name: it[name]) for name in item.names}
        is_named = item.kind in (Record, dict)
        return _ask(fields if is_named else _tuple_like(item.kind, fields.values()), wishes)
    if isinstance(result, (dict, Record)):
        by_name = {name: _ask(result[name], wishes) for name in result}
        return lambda outcomes: {name: finish(outcomes) for name, finish in by_name.items()}
    if isinstance(result, (tuple, list)):
        kind, each = type(result), [_ask(it, wishes) for it in result]
        make = list if isinstance(result, list) else partial(_tuple_like, kind)
        return lambda outcomes: make(finish(outcomes) for finish in each)
    wishes.append((result._term if isinstance(result, (Sequence, Maybe)) else Term.of(result), []))
    return lambda outcomes: outcomes[first]


def _tuple_like(kind: type, parts: Iterable[Any]) -> Any:
    """A named tuple keeps its names."""
    return getattr(kind, "_make", tuple)(parts)


def _within_sequences(item: Form, levels: int) -> Form:
    for _ in range(levels):
        item = Form(Sequence, (), (item,))
    return item


def _item_of(array: Array) -> Any:
    return _within_sequences(VALUE, array.ndim - 1).item(Term.rows(array))


def _zipped(kind: type, names: tuple[Any, ...], arrays: list[Array]) -> Any:
    axes = [array.ndim for array in arrays]
    shared = min(axes)
    fields = tuple([_within_sequences(VALUE, own - shared) for own in axes])
    return _within_sequences(Form(kind, names, fields), shared - 1).item(Term.zipped(arrays))


def _eval_table(
    table: Table, function: Callable[[Row], Any], first_row: int | None, steps: bool
) -> Any:
    return eval(function(Row(table)), first_row=first_row, step_by_step=steps)


def _histogram_of_array(values: Array, bins: Bins, weight: Any) -> Histogram:
    if weight is not None:
        weights = values.full_like(1, "float64") * weight
        if (weights.ndim, weights.size) != (values.ndim, values.size):
            raise ValueError("there must be at most one weight for each value")
        weight = per_row(weights.flatten())
    return eval(histogram(per_row(values.flatten()), bins, weight=weight))
