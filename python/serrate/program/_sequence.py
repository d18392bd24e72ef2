"""A program's iterator, and its optional item."""

from collections.abc import Callable, Iterator
from typing import Any, NoReturn, TypeAlias

from serrate._native import Bins, Each, Expr, Term
from serrate.program._filling import Filling, entry_records
from serrate.program._items import VALUE, Form, Packed, alike, choose, pack

Function: TypeAlias = Callable[..., Any]


def call(function: Function, item: Any) -> Any:
    """A function of several parameters is given the parts of a tuple."""
    code = getattr(function, "__code__", None)
    if code is not None and isinstance(item, tuple):
        given = len(function.__defaults__ or ()) + hasattr(function, "__self__")
        if code.co_argcount - given > 1:
            return function(*item)
    return function(item)


def _condition(value: Any) -> Expr:
    condition = Term.of(value)
    if condition.dtype != bool:
        raise TypeError(
            f"expected a condition, found {condition.dtype}: compare it, as in `x != 0`"
        )
    return condition


def _signed(count: Expr) -> Expr:
    """NumPy's rules would turn an unsigned count and a signed number into floats."""
    return count.cast("int64")


class Maybe(Packed):
    """An item that some rows lack, as an empty row lacks a minimum.

    A histogram leaves the missing out, and so does `eval`. `unwrap_or` keeps every row.
    """

    _to_compare = "write `is_some_and(lambda x: x == y)`, `is_none()` or `unwrap_or(fill) == y`"

    def __init__(self, present: Expr, item: Any) -> None:
        term, form = pack(item)
        self._term, self._form = Term.then(_condition(present), term), Form(Maybe, (), (form,))

    @property
    def _item(self) -> Any:
        return self._form.fields[0].item(self._term.field(1))

    @property
    def _parts(self) -> dict[int, Any]:
        return {0: self.is_some(), 1: self._item}

    def is_some(self) -> Expr:
        """Whether the item is there."""
        present: Expr = self._term.field(0)
        return present

    def is_none(self) -> Expr:
        """Whether the item is missing."""
        return ~self.is_some()

    def is_some_and(self, test: Function) -> Expr:
        """Whether the item is there, and passes a test."""
        return self.is_some() & _condition(call(test, self._item))

    def map(self, function: Function) -> "Maybe":
        """Something made of the item, where that is there."""
        return Maybe(self.is_some(), call(function, self._item))

    def and_then(self, function: Function) -> "Maybe":
        """As `map`, for something that may be missing too."""
        return _expect_maybe(call(function, self._item)).only_if(self.is_some())

    def zip(self, other: "Maybe") -> "Maybe":
        """Both items, where both are there."""
        return Maybe(self.is_some() & _expect_maybe(other).is_some(), (self._item, other._item))

    def only_if(self, condition: Expr) -> "Maybe":
        """The item, where the condition holds too. That is tested first."""
        present = _condition(condition) & self.is_some()
        return Maybe._of(Term.then(present, self._term.field(1)), self._form)

    def filter(self, test: Function) -> "Maybe":
        """The item, where it passes a test."""
        return Maybe._of(Term.then(self.is_some_and(test), self._term.field(1)), self._form)

    def or_(self, other: "Maybe") -> "Maybe":
        """This item, or where it is missing the other."""
        either = self.is_some() | _expect_maybe(other).is_some()
        return Maybe(either, choose(self.is_some(), self._item, other._item))

    def unwrap_or(self, fill: Any) -> Any:
        """The item, or where it is missing the fill."""
        return choose(self.is_some(), self._item, fill)

    def histogram(self, *bins: Bins, weight: Expr | float | None = None) -> Filling:
        """A histogram of the entries that are there."""
        records = entry_records(self._item, bins, weight)
        return Filling([Term.then(self.is_some(), record) for record in records], bins)

    def __bool__(self) -> NoReturn:
        raise TypeError("whether it is there is not known until the program runs: use `is_some()`")

    def __repr__(self) -> str:
        return f"<Maybe of {self._item!r}>"


def _expect_maybe(item: Any) -> Maybe:
    if not isinstance(item, Maybe):
        raise TypeError(f"expected a Maybe, found {item!r}: make one with `only_if` or `then`")
    return item


class Sequence(Packed):
    """In each row, some items in order. It can be used any number of times, and within a function
    that is passed to another.

    Each function is called once, at once, with a stand-in for any item.
    """

    _to_compare = "write `map(lambda x: x == y)`, or `filter` or `any` with such a test"

    def map(self, function: Function) -> "Sequence":
        """Another item for each."""
        each, result = self._traced(function)
        term, form = pack(result)
        return _sequence(each.map(term), form)

    def filter(self, test: Function) -> "Sequence":
        """The items that pass a test."""
        each, passes = self._traced(test)
        return Sequence._of(each.filter(_condition(passes)), self._form)

    def filter_map(self, function: Function) -> "Sequence":
        """Another item for each, but for those that come out missing."""
        maybes = self.map(lambda item: _expect_maybe(call(function, item)))
        return maybes.filter(Maybe.is_some).map(lambda maybe: maybe._item)

    def enumerate(self) -> "Sequence":
        """Each item after its position in this sequence."""
        each = self._term.enumerate().each()
        numbered = each.item()
        pair = Term.record([_signed(numbered.field(0)), numbered.field(1)])
        return _tuples(each.map(pair), VALUE, self._item_form)

    def take(self, count: Expr | int) -> "Sequence":
        """The first `count` items, or all if there are fewer."""
        return Sequence._of(self._term.take(_not_negative(count)), self._form)

    def skip(self, count: Expr | int) -> "Sequence":
        """All but the first `count` items."""
        return Sequence._of(self._term.skip(_not_negative(count)), self._form)

    def windows(self, size: int) -> "Sequence":
        """Every `size` neighbouring items."""
        return _tuples(self._term.windows(size), *[self._item_form] * size)

    def pairs(self) -> "Sequence":
        """Every two items, the earlier first."""
        return self.combinations(2)

    def combinations(self, size: int) -> "Sequence":
        """Every 2, 3 or 4 items, each in their own order."""
        return _tuples(self._term.combinations(size), *[self._item_form] * size)

    def zip(self, other: "Sequence") -> "Sequence":
        """Each item with the other's at the same position, until either ends."""
        other = _expect_sequence(other)
        return _tuples(self._term.zip(other._term), self._item_form, other._item_form)

    def cross(self, other: "Sequence") -> "Sequence":
        """Each item with every one of the other's."""
        other = _expect_sequence(other)
        return _tuples(self._term.cross(other._term), self._item_form, other._item_form)

    def chain(self, other: "Sequence") -> "Sequence":
        """These items and then the other's. Records keep the fields that both have."""
        other = _expect_sequence(other)
        if self._form == other._form and self._term.has_kind_of(other._term):
            return Sequence._of(self._term.chain(other._term), self._form)
        (ours, a), (theirs, b) = self._traced(_itself), other._traced(_itself)
        (first, form), (second, _) = map(pack, alike(a, b))
        return _sequence(ours.map(first).chain(theirs.map(second)), form)

    def count(self) -> Expr:
        """The number of items."""
        return _signed(self._term.summary("count"))

    def any(self, test: Function | None = None) -> Expr:
        """Whether some item passes a test, or with none whether some condition holds."""
        each, passes = self._traced(test or _itself)
        found: Expr = each.map(_condition(passes)).summary("any")
        return found

    def all(self, test: Function | None = None) -> Expr:
        """Whether every item passes a test, or with none whether every condition holds."""
        return ~self.any(lambda item: ~_condition(call(test or _itself, item)))

    def sum(self) -> Expr:
        """As `row_sum`."""
        return self._total("sum")

    def product(self) -> Expr:
        """As `row_product`."""
        return self._total("product")

    def wrapping_sum(self) -> Expr:
        """A sum that wraps at 64 bits, and needs no wait."""
        return self._total("wrapping_sum")

    def wrapping_product(self) -> Expr:
        """A product that wraps at 64 bits, and needs no wait."""
        return self._total("wrapping_product")

    def mean(self) -> Expr:
        """As `row_mean`: NaN if there are no values."""
        return self._total("mean")

    def min(self) -> Maybe:
        """The least value, or NaN if there is one."""
        return self._found(self._of_values().summary("min"))

    def max(self) -> Maybe:
        """The greatest value, or NaN if there is one."""
        return self._found(self._of_values().summary("max"))

    def min_by_key(self, key: Function) -> Maybe:
        """The item with the least key: the first whose key is NaN, or else the first of equals."""
        each, value = self._traced(key)
        return self._found(each.min_by_key(value))

    def max_by_key(self, key: Function) -> Maybe:
        """The item with the greatest key, by the same rules."""
        each, value = self._traced(key)
        return self._found(each.max_by_key(value))

    def first(self) -> Maybe:
        """The first item, if there is any."""
        return self._found(self._term.summary("first"))

    def last(self) -> Maybe:
        """The last item, if there is any."""
        return self._found(self._term.summary("last"))

    def nth(self, position: Expr | int) -> Maybe:
        """The item after this many others, if there are so many."""
        return self._found(self._term.nth(_position(position)))

    def at(self, position: Expr | int) -> Maybe:
        """The item at a position that must exist, unless a row's is -1, as a missing one is."""
        return self._found(self._term.at(_position(position)))

    def histogram(self, *bins: Bins, weight: Expr | float | None = None) -> Filling:
        """A histogram of every item of every row. `weight` is for all the items of a row."""
        each, item = self._traced(_itself)
        return Filling([each.map(record) for record in entry_records(item, bins, weight)], bins)

    def __iter__(self) -> Iterator[NoReturn]:
        raise TypeError("its items are not known until the program runs: use `map`, `sum` or `any`")

    def __bool__(self) -> NoReturn:
        raise TypeError("its items are not known until the program runs: use `count() > 0`")

    def __repr__(self) -> str:
        return f"<Sequence of {self._traced(_itself)[1]!r}>"

    @property
    def _item_form(self) -> Form:
        return self._form.fields[0]

    def _traced(self, function: Function) -> tuple[Each, Any]:
        each = self._term.each()
        return each, call(function, self._item_form.item(each.item()))

    def _of_values(self) -> Term:
        if self._item_form != VALUE:
            raise TypeError(f"{self!r} has no single number for each item: `map` to one first")
        return self._term

    def _total(self, name: str) -> Expr:
        total: Expr = self._of_values().summary(name)
        is_count = total.dtype == "uint64" and self._term.each().item().dtype == bool
        return _signed(total) if is_count else total

    def _found(self, term: Term) -> Maybe:
        return Maybe._of(term, Form(Maybe, (), self._form.fields))


def _sequence(term: Term, item: Form) -> Sequence:
    return Sequence._of(term, Form(Sequence, (), (item,)))


def _tuples(term: Term, *fields: Form) -> Sequence:
    return _sequence(term, Form(tuple, tuple(range(len(fields))), fields))


def _expect_sequence(other: Any) -> Sequence:
    if not isinstance(other, Sequence):
        raise TypeError(f"expected a Sequence, found {type(other).__name__}")
    return other


def _itself(item: Any) -> Any:
    return item


def _not_negative(count: Expr | int) -> Expr | int:
    """The library counts in unsigned numbers, where a negative one would be huge."""
    if isinstance(count, Expr):
        return count.maximum(0)
    if count < 0:
        raise ValueError(f"a program counts from the start of a sequence, so {count} means nothing")
    return count


def _position(position: Expr | int) -> Expr | int:
    """A plain -1 would be missing in every row, where its writer meant the last."""
    return position if isinstance(position, Expr) else _not_negative(position)
