"""Python's objects as the items of a program.

An item is a value, a `Record`, a `Maybe`, a `Sequence`, or any tuple, list, dict or object of your
own that holds those. The library knows it only as a term, so its `Form` says how to make it again.
"""

from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple, NoReturn, Self

import numpy as np

from serrate._native import Array, Expr, Term, promoted

_NUMBERS = (int, float, np.number, np.bool)
_VALUES = (Expr, *_NUMBERS)


class Form(NamedTuple):
    """All of an item but its terms."""

    kind: type
    names: tuple[Any, ...] = ()
    fields: tuple["Form", ...] = ()

    def item(self, term: Any) -> Any:
        if self is VALUE:
            return term
        kind, names, forms = self
        if issubclass(kind, Packed):
            return kind._of(term, self)
        if kind is Constant:
            return names[0]
        fields = [form.item(term.field(number)) for number, form in enumerate(forms)]
        return tuple(fields) if kind is tuple else _assembled(kind, names, fields)


VALUE = Form(Expr)


class Constant:
    """The kind of a part that is the same for every item, and so stays in Python."""


class Packed:
    """An item that is one term already."""

    _term: Term
    _form: Form
    _to_compare: ClassVar[str]

    # NumPy would otherwise try to make an array of it.
    __array_ufunc__: ClassVar[None] = None

    @classmethod
    def _of(cls, term: Term, form: Form) -> Self:
        packed = object.__new__(cls)
        packed._term, packed._form = term, form
        return packed

    def __eq__(self, other: object) -> NoReturn:
        # Python would compare the stand-ins themselves, and give every row that answer.
        raise TypeError(f"a {type(self).__name__} cannot be compared: {self._to_compare}")

    __hash__ = object.__hash__

    def __array__(self, *_: object, **__: object) -> NoReturn:
        # NumPy would take it as one object, whose `argmax` is 0.
        raise TypeError(f"NumPy cannot use a program's {type(self).__name__}: use its own methods")


class Record(Packed):
    """Named fields, as in `jet.pt` or `jet["pt"]`. Only those that are used are ever read.

    `record | {"name": value}` is a record with one more.
    """

    _to_compare = "compare its fields, or the positions from `enumerate`"

    def __init__(self, **fields: Any) -> None:
        self._term, forms = _packed_all(fields.values())
        self._form = Form(Record, tuple(fields), forms)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and name not in vars(self).get("_form", VALUE).names:
            raise AttributeError(name)
        try:
            field = self.__dict__[name] = self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None
        return field

    def __getitem__(self, name: str) -> Any:
        names = self._form.names
        if name not in names:
            raise KeyError(f"there is no field {name!r}: the fields are {', '.join(names)}")
        number = names.index(name)
        return self._form.fields[number].item(self._term.field(number))

    def _fields(self) -> dict[str, Any]:
        term, (_, names, forms) = self._term, self._form
        return {names[at]: form.item(term.field(at)) for at, form in enumerate(forms)}

    def __iter__(self) -> Iterator[str]:
        return iter(self._form.names)

    def __or__(self, more: dict[str, Any]) -> "Record":
        return Record(**self._fields() | more)

    def __dir__(self) -> tuple[str, ...]:
        return self._form.names

    def __repr__(self) -> str:
        return f"<Record of {', '.join(self)}>"


def pack(item: Any) -> tuple[Any, Form]:
    """An item's term and form. A number alone becomes a value."""
    return (Term.of(item), VALUE) if isinstance(item, _NUMBERS) else _packed(item)


def choose(condition: Expr, if_true: Any, otherwise: Any) -> Any:
    if isinstance(if_true, _NUMBERS) and isinstance(otherwise, _NUMBERS):
        return condition.select(if_true, otherwise)
    (first, form), (second, _) = map(pack, alike(if_true, otherwise))
    return form.item(Term.select(condition, first, second))


def alike(a: Any, b: Any) -> tuple[Any, Any]:
    """Two items with one form and type. Values are promoted, and records keep what both have."""
    if isinstance(a, _VALUES) and isinstance(b, _VALUES):
        is_constant = type(a) is type(b) and not isinstance(a, Expr) and a == b
        return (a, b) if is_constant else promoted(a, b)
    if isinstance(a, Record) and isinstance(b, Record):
        first, second, theirs = {}, {}, b._fields()
        for name, ours in a._fields().items():
            if name in theirs:
                first[name], second[name] = alike(ours, theirs[name])
        return Record(**first), Record(**second)
    if a is b:
        return a, b
    parts, others = _parts(a), _parts(b)
    is_packed = isinstance(a, Packed) or isinstance(b, Packed)
    if parts is None and others is None and not is_packed and a == b:
        return a, b
    if parts is None or others is None or type(a) is not type(b) or parts.keys() != others.keys():
        raise TypeError(f"a program cannot choose between {a!r} and {b!r}")
    both = [alike(part, others[name]) for name, part in parts.items()]
    made = [_assembled(type(a), tuple(parts), [pair[side] for pair in both]) for side in (0, 1)]
    return made[0], made[1]


def _packed(item: Any) -> tuple[Any, Form]:
    if isinstance(item, Expr):
        return item, VALUE
    if isinstance(item, Packed):
        return item._term, item._form
    if isinstance(item, (Array, np.ndarray)):
        raise TypeError("an array enters a program through `per_row`, `zip` or `lookup`")
    parts = _parts(item)
    if parts is None:
        return Term.record([]), Form(Constant, (item,))
    term, forms = _packed_all(parts.values())
    # An object that holds no value stays itself, as a member of an enum must.
    if not isinstance(item, (tuple, list, dict)) and all(it.kind is Constant for it in forms):
        return Term.record([]), Form(Constant, (item,))
    return term, Form(type(item), tuple(parts), forms)


def _packed_all(items: Any) -> tuple[Term, tuple[Form, ...]]:
    terms, forms = [], []
    for item in items:
        term, form = (item, VALUE) if type(item) is Expr else _packed(item)
        terms.append(term)
        forms.append(form)
    return Term.record(terms), tuple(forms)


def _parts(item: Any) -> dict[Any, Any] | None:
    """By their names or numbers, unless it is a constant."""
    if isinstance(item, Packed):
        return getattr(item, "_parts", None)
    if isinstance(item, (tuple, list)):
        return dict(enumerate(item))
    if isinstance(item, dict):
        return item
    if isinstance(item, (*_NUMBERS, str, bytes, type)) or hasattr(item, "__name__"):
        return None
    state = object.__getstate__(item)
    attributes, slots = state if isinstance(state, tuple) else (state, None)
    return {**(attributes or {}), **(slots or {})} or None


def _assembled(kind: Any, names: tuple[Any, ...], parts: list[Any]) -> Any:
    """The constructor of a user's class is not called, since it has done its work once already."""
    if issubclass(kind, tuple):
        return tuple.__new__(kind, parts)
    if issubclass(kind, list):
        return parts
    if issubclass(kind, dict):
        return dict(zip(names, parts, strict=True))
    if issubclass(kind, Packed):
        return kind(*parts)
    item = object.__new__(kind)
    for name, part in zip(names, parts, strict=True):
        object.__setattr__(item, name, part)
    return item
