"""Row programs, against the same words in plain Python."""

import enum
import gc
import itertools
import math
import threading
import weakref
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest
from support import assert_close, draw_rows

import serrate
from serrate import program as p


@pytest.fixture
def rows(rng):
    return [row.tolist() for row in draw_rows(rng, "int64")] + [list(range(-20, 20))]


def positive(row):
    return [x for x in row if x > 0]


def test_adaptors(rows, make):
    items = p.zip(make(rows))
    kept = items.filter(lambda x: x > 0)
    cases = [
        (kept, positive),
        (kept.enumerate().map(lambda at, x: at - x), lambda r: [i - x for i, x in enumerate(positive(r))]),
        (kept.skip(1).take(2), lambda r: positive(r)[1:3]),
        (items.take(items.count() - 2), lambda r: r[:-2]),
        (kept.windows(2).map(lambda a, b: b - a), lambda r: np.diff(positive(r)).tolist()),
        (kept.zip(items).map(lambda a, b: a * b), lambda r: [a * b for a, b in zip(positive(r), r, strict=False)]),
        (kept.chain(items.map(lambda x: x / 2)), lambda r: positive(r) + [x / 2 for x in r]),
        (kept.combinations(3).map(sum), lambda r: list(map(sum, itertools.combinations(positive(r), 3)))),
        (kept.cross(items).map(lambda a, b: a - b), lambda r: [a - b for a in positive(r) for b in r]),
        (items.filter_map(lambda x: (x // 2).only_if(x % 2 == 1)), lambda r: [x // 2 for x in r if x % 2]),
        (items.map(lambda x: items.filter(lambda y: y > x).count()), lambda r: [sum(y > x for y in r) for x in r]),
    ]  # fmt: skip
    for found, (_, reference) in zip(p.eval([case[0] for case in cases]), cases, strict=True):
        assert found.tolist() == [reference(row) for row in rows]


def test_reductions(rows, make):
    items = p.zip(make(rows))
    kept = items.filter(lambda x: x > 0)
    cases = [
        (kept.sum(), lambda r: sum(positive(r))),
        (items.take(5).product(), lambda r: math.prod(r[:5])),
        (items.map(lambda x: x > 0).sum() - 1, lambda r: len(positive(r)) - 1),
        (kept.mean(), lambda r: np.mean(positive(r) or [np.nan])),
        (items.any(lambda x: x == 3), lambda r: 3 in r),
        (items.map(lambda x: x != 3).all(), lambda r: 3 not in r),
        (kept.min().unwrap_or(0.5), lambda r: min(positive(r), default=0.5)),
        (items.max_by_key(abs).unwrap_or(99), lambda r: max(r, key=abs, default=99)),
        (
            kept.last().or_(items.first()).unwrap_or(99),
            lambda r: (positive(r)[-1:] or r or [99])[0],
        ),
        (kept.nth(1).is_some_and(lambda x: x > 3), lambda r: sum(positive(r)[1:2]) > 3),
        (items.at(p.per_row(make(rows).row_argmin())).unwrap_or(99), lambda r: min(r, default=99)),
    ]
    for found, (_, reference) in zip(p.eval([case[0] for case in cases]), cases, strict=True):
        assert_close(found, [reference(row) for row in rows])
    assert p.eval(kept.first()).tolist() == [positive(row)[0] for row in rows if positive(row)]


def test_a_function_is_called_once_and_at_once(make):
    items, calls = p.zip(make([[1, 2, 3]])), []
    above = [items.filter(lambda x: calls.append(cut) or x > cut) for cut in range(3)]  # noqa: B023
    items = items.filter(lambda x: x < items.count())
    assert [each.tolist() for each in p.eval([kept.pairs().count() for kept in above])] == [
        [3],
        [1],
        [0],
    ]
    assert calls == [0, 1, 2] and p.eval(items).tolist() == [[1, 2]]


class Shape(enum.Enum):
    DOT = 1


@dataclass(frozen=True, slots=True)
class Point:
    x: p.Expr
    y: p.Expr | float
    label: str = "point"
    shape: Shape = Shape.DOT


def test_items_may_be_the_users_own_objects(make):
    x = make([[3.0, 0.0], [1.0]], "float32")
    points = (
        p.zip(x, x * 2).map(lambda x, y: Point(x, y)).chain(p.zip(x).map(lambda x: Point(x, 0.5)))
    )
    points = points.filter(lambda it: it.shape is Shape.DOT)
    lowest = points.min_by_key(lambda it: it.y).map(lambda it: {it.label: (it.x, it.y)})
    found = p.eval(lowest.unwrap_or({"point": (9, 9)}))["point"]
    assert [each.tolist() for each in found] == [[0, 1], [0, 0.5]] and found[1].dtype == "float32"


def test_a_tables_records(device):
    columns = {
        "MET_pt": [5.0, 6.0],
        "Muon_pt": [[1.0, 2.0], []],
        "Muon_tight": [[True, False], []],
        "taus.pt": [[7.0], [8.0]],
        "taus.tracks": [[[1, 2]], [[]]],
    }
    events = serrate.table(columns, device=device)

    def analysis(event):
        muons, taus = (
            it.map(lambda r, n=n: r | {"kind": n}) for n, it in enumerate([event.Muon, event.taus])
        )
        return {
            "all": muons.chain(taus),
            "tight": event.Muon.filter(lambda muon: muon.tight).count() + event.MET.pt,
            "tracks": event.taus.map(lambda tau: tau.tracks.sum() + tau["pt"]),
        }

    found = events.eval(analysis)
    assert {name: it.tolist() for name, it in found["all"].items()} == {
        "pt": [[1, 2, 7], [8]],
        "kind": [[0, 0, 1], [1]],
    }
    assert (found["tight"].tolist(), found["tracks"].tolist()) == ([6, 6], [[10], [8]])
    with pytest.raises(AttributeError, match="nearest.*Muon_pt"):
        events.eval(lambda event: event.Muons_pt)
    with pytest.raises(AttributeError, match="the fields are pt, tight"):
        events.eval(lambda event: event.Muon.map(lambda muon: muon.eta))


def test_any_depth_and_layout(make):
    deep = [[[[1, 2], []], [[3]]], [], [[[4], [5, 6]]]]
    sums = p.zip(make(deep)).map(lambda a: a.map(lambda b: b.sum() * b.count()).sum())
    assert p.eval(sums).tolist() == [[6, 3], [], [26]]
    vectors = make(np.arange(6).reshape(3, 2)).with_lengths([2, 1])
    assert p.eval(p.zip(vectors).map(lambda it: it.last().unwrap_or(0))).tolist() == [[1, 3], [5]]


def test_lookups_and_random_numbers(make):
    table, items = p.lookup(make([10, 20])), p.zip(make([[1, 0], [2]]))
    assert p.eval(items.filter_map(table.get)).tolist() == [[20, 10], []]
    with pytest.raises(IndexError, match="row 1 gives the `lookup`"):
        p.eval(items.map(table.at))
    first, later = (
        p.eval((items.count(), p.random(7), p.row_number()), first_row=n) for n in (0, 1)
    )
    assert first[1][1] == later[1][0] != first[1][0] and later[2].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (lambda x: x if x > 0 else -x, r"condition.select\(if_true, otherwise\)"),
        (lambda x: x > 0 and x < 2, r"\(a < x\) & \(x < b\)"),
        (lambda x: max(x, 0), r"x.minimum\(y\)"),
        (lambda x: math.sqrt(x), r"np.sqrt\(x\)"),
        (lambda x: x.only_if(x > 0) > x, "unwrap_or"),
        (lambda x: x.only_if(x), "compare it"),
        (lambda x: x + serrate.array([1], device="cpu"), "per_row"),
    ],
)
def test_a_mistake_says_what_to_write(function, advice, make):
    with pytest.raises(TypeError, match=advice):
        p.zip(make([[1]])).map(function)


def test_other_mistakes(make):
    items, escaped = p.zip(make([[1, 0], [2**62, 2**62]])), []
    items.map(escaped.append)
    for error, said, run in [
        (ValueError, "outside the function", lambda: p.eval(items.count() + escaped[0])),
        (
            ValueError,
            "expected 2 rows, found 1",
            lambda: p.eval(items.count() + p.per_row(make([1]))),
        ),
        (ValueError, "array 1.*row 0", lambda: p.zip(make([[1]]), make([[]]))),
        (ValueError, "no input", lambda: p.eval(p.row_number())),
        (ValueError, "2, 3 or 4", lambda: items.combinations(5)),
        (OverflowError, "row 1", lambda: p.eval(items.sum())),
        (ZeroDivisionError, "row 0", lambda: p.eval(items.map(lambda x: 1 // x))),
        (TypeError, "`map`, `sum` or `any`", lambda: sum(items)),
        (TypeError, "`map` to one first", lambda: items.pairs().sum()),
    ]:
        with pytest.raises(error, match=said):
            run()


def test_long_chains_work_or_raise_on_any_thread(make):
    def chains():
        for step in [lambda it: it.map(lambda x: x + 1), lambda it: it.filter(lambda x: x > 0)]:
            longest = p.zip(make([[1]]))
            with pytest.raises(ValueError, match="1,000 operations"):
                while True:
                    longest, shorter = step(longest), longest
            outcomes.append(p.eval(shorter.count(), step_by_step=True).tolist())
        total = p.per_row(make([0]))
        for _ in range(990):
            total += 1
        outcomes.append(p.eval(total, step_by_step=True).tolist())

    outcomes = []
    thread = threading.Thread(target=chains)
    thread.start()
    thread.join()
    assert outcomes == [[1], [1], [990]]


def test_a_program_keeps_its_arrays_for_just_as_long_as_it_lives():
    values = np.arange(3)
    alive, items = weakref.ref(values), p.zip(serrate.from_lengths(values, [3]))
    total = items.map(lambda x, items=items: x - items.min().unwrap_or(0)).sum()
    del values, items
    gc.collect()
    assert p.eval(total).tolist() == [3] and alive() is not None
    del total
    assert alive() is None


def test_a_plan(make, device):
    items = p.zip(make([[1.0]]))
    plan = p.plan(items.sum())
    assert plan.is_fused == device.is_cuda and not plan.waits
    assert p.plan(items.filter(lambda x: x > 0)).waits
    assert "asked to" in repr(p.plan(items.sum(), step_by_step=True)) or not device.is_cuda


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda row: row.mu_charge.first() == 1, "is_some_and"),
        (lambda row: row.mu_charge != 1, "map"),
        (lambda row: row.mu.cross(row.mu).filter(lambda a, b: a != b).count() > 0, "enumerate"),
        (lambda row: row.met > np.argmax(row.mu_charge), "own methods"),
        (lambda row: row.mu_charge.at(-1).is_some(), "from the start"),
    ],
)
def test_what_would_give_every_row_one_answer_is_refused(mistake, advice, device):
    events = serrate.table({"met": [1, 2], "mu_charge": [[1], [-1, 1]]}, device=device)
    with pytest.raises((TypeError, ValueError), match=advice):
        events.eval(lambda row: row.met.only_if(mistake(row)))


def test_named_tuples_keep_their_names(make):
    class Span(NamedTuple):
        low: object
        high: object

    items = p.zip(make([[1, 2], []]))
    assert p.eval(Span(items.count(), items.sum())).high.tolist() == [3, 0]
    assert p.eval(items.map(lambda x: Span(x, 2 * x))).high.tolist() == [[2, 4], []]
