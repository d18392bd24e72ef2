"""PyTorch: values, gradients, compiling, and memory at the same address."""

import copy
import gc
import pickle

import attention
import numpy as np
import pytest
import torch
from scipy import sparse
from torch.autograd import gradcheck, gradgradcheck

import serrate
import serrate.torch as st
from serrate.torch._prepared import _PREPARED

OFFSETS, COLUMNS, WIDTH = [0, 3, 3, 4, 7], [2, 0, 2, 4, 1, 0, 4], 5
ROWS = [0, 0, 0, 2, 3, 3, 3]


@pytest.fixture
def place(device):
    return str(device)


@pytest.fixture
def pattern(place):
    return st.Pattern(
        torch.tensor(OFFSETS, device=place), torch.tensor(COLUMNS, device=place), WIDTH
    )


@pytest.fixture
def draw(rng, place):
    return lambda *shape: torch.tensor(rng.normal(size=shape), device=place, requires_grad=True)


def each_run(function, join=torch.stack):
    def reference(values):
        runs = values.split(np.diff(OFFSETS).tolist())
        return join(
            [function(run) if len(run) or join is torch.cat else run.sum(0) for run in runs]
        )

    return reference


def weighted(dense, weights):
    by_head = weights.reshape(*weights.shape, *[1] * (dense.dim() - weights.dim()))
    return each_run(lambda run: run.sum(0))(dense[COLUMNS] * by_head)


def cases(trailing):
    """Our function of a pattern, the same in plain PyTorch, and the shapes of their inputs."""
    entries, rows, columns = ((count, *trailing) for count in (7, 4, WIDTH))
    yield st.pool_sum, each_run(lambda run: run.sum(0)), [entries]
    yield st.pool_mean, each_run(lambda run: run.mean(0)), [entries]
    yield st.pool_max, each_run(lambda run: run.amax(0)), [entries]
    yield st.run_softmax, each_run(lambda run: run.softmax(0), torch.cat), [entries]
    yield st.repeat_rows, lambda values: values[ROWS], [rows]
    yield st.gather_rows, lambda values: values[COLUMNS], [columns]
    yield st.bag_sum, lambda dense: each_run(lambda run: run.sum(0))(dense[COLUMNS]), [columns]
    for heads in {(), trailing[:1]}:
        yield lambda x, w, pattern: st.bag_sum(x, pattern, w), weighted, [columns, (7, *heads)]
    if trailing:
        yield st.entry_dots, lambda a, b: (a[ROWS] * b[COLUMNS]).sum(-1), [rows, columns]


@pytest.mark.parametrize("trailing", [(), (3,), (2, 2)])
def test_values_and_gradients(trailing, pattern, draw):
    for function, reference, shapes in cases(trailing):
        inputs = [draw(*shape) for shape in shapes]

        def ours(*inputs, function=function):
            return function(*inputs, pattern)

        torch.testing.assert_close(ours(*inputs), reference(*inputs))
        assert gradcheck(ours, inputs) and gradgradcheck(ours, inputs, fast_mode=True)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_other_types_and_strides(dtype, pattern, draw):
    for function, reference, shapes in cases((2, 2)):
        inputs = [
            draw(*shape[::-1]).to(dtype).permute(*reversed(range(len(shape)))) for shape in shapes
        ]
        found, expected = function(*inputs, pattern), reference(*(it.double() for it in inputs))
        assert found.dtype == dtype and found.is_contiguous()
        torch.testing.assert_close(found.double(), expected, atol=0.03, rtol=0.01)


def test_a_pattern_with_no_entries(place, draw):
    empty = st.Pattern(
        torch.zeros(5, dtype=int, device=place), torch.zeros(0, dtype=int, device=place), WIDTH
    )
    for function, _, shapes in cases((2, 2)):
        inputs = [draw(0 if shape[0] == 7 else shape[0], *shape[1:]) for shape in shapes]
        result = function(*inputs, empty)
        assert not result.any() and not any(
            it.any() for it in torch.autograd.grad(result.sum(), inputs)
        )


def test_compiles_whole(pattern, draw, place):
    def layer(nodes, offsets, pattern):
        shares = st.run_softmax(st.entry_dots(nodes[:4], nodes, pattern), offsets)
        pooled = st.pool_max(shares, pattern) + st.pool_mean(
            st.gather_rows(nodes[..., 0], pattern), pattern
        )
        return (st.bag_sum(nodes, pattern, shares) * pooled[..., None]).square().sum()

    # Inductor's code for the CPU takes a minute to compile, and runs none of ours.
    compiled = torch.compile(
        layer, fullgraph=True, backend="aot_eager" if place == "cpu" else "inductor"
    )
    inputs = draw(WIDTH, 2, 3), torch.tensor(OFFSETS, device=place), pattern
    found, expected = compiled(*inputs), layer(*inputs)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(it, inputs[0]) for it in (found, expected)))


def test_a_graph_keeps_its_pattern_for_just_as_long_as_it_lives(draw, place):
    gc.collect()
    before, values = len(_PREPARED), draw(7)
    total = st.run_softmax(values, torch.tensor(OFFSETS, device=place))[0]
    gc.collect()
    total.backward()
    assert values.grad[:3].any() and len(_PREPARED) == before


def test_copies_of_a_pattern_stand_alone(pattern, draw):
    dense = draw(WIDTH, 2)
    for other in [copy.deepcopy(pattern), pickle.loads(pickle.dumps(pattern))]:
        assert other.handle != pattern.handle
        assert torch.equal(st.bag_sum(dense, other), st.bag_sum(dense, pattern))


def test_mistakes(pattern, draw, place):
    offsets = torch.tensor(OFFSETS, device=place)
    for error, said, call in [
        (
            IndexError,
            "not an index below 3",
            lambda: st.Pattern(offsets, torch.tensor(COLUMNS, device=place), 3),
        ),
        (ValueError, "backwards", lambda: st.Runs(torch.tensor([0, 5, 3], device=place))),
        (ValueError, "end at 7, not at 6", lambda: st.pool_sum(draw(6), offsets)),
        (ValueError, "expected 7", lambda: st.pool_sum(draw(6, 2), pattern)),
        (ValueError, "5 columns, for 6 rows", lambda: st.bag_sum(draw(6, 2), pattern)),
        (ValueError, "heads", lambda: st.bag_sum(draw(WIDTH, 4), pattern, draw(7, 2))),
        (TypeError, "floats", lambda: st.pool_sum(offsets, pattern)),
    ]:
        with pytest.raises(error, match=said):
            call()


def test_tensors_cross_at_the_same_address(place):
    for dtype in [torch.bool, torch.int64, torch.bfloat16]:
        theirs = torch.arange(12, device=place).reshape(3, 4).to(dtype)[:, 1:]
        ours = serrate.asarray(theirs)
        back = torch.from_dlpack(ours)
        assert ours.address == back.data_ptr()
        assert (theirs.data_ptr() == ours.address) == (dtype != torch.bool)
        assert torch.equal(back, theirs) and ours.tolist() == theirs.tolist()


@pytest.mark.parametrize("item", [(), (2,)])
def test_nested_tensors_cross_at_the_same_address(item, draw):
    rows = [draw(length, *item).detach() for length in (2, 0, 3)]
    theirs = torch.nested.nested_tensor(rows, layout=torch.jagged)
    ours = serrate.asarray(theirs)
    back = st.to_nested(ours)
    assert theirs.values().data_ptr() == ours.address == back.values().data_ptr()
    assert (
        ours.tolist() == [row.tolist() for row in back.unbind()] == [row.tolist() for row in rows]
    )
    back.offsets().fill_(10**9)
    assert ours.offsets.tolist() == [0, 2, 2, 5]


def test_a_nested_tensor_with_holes(place):
    values, starts, lengths = (
        torch.tensor(it, device=place) for it in ([1.0, 2, 3, 4], [0, 2, 4], [1, 2])
    )
    holed = torch.nested.nested_tensor_from_jagged(values, starts, lengths)
    assert st.from_nested(holed).tolist() == [[1], [3, 4]]


def test_the_example_learns_from_neighbours(rng, place, tmp_path):
    """A paper's own words hint at its class, and those that it cites settle it."""
    labels = np.arange(700) % 2
    cited = sparse.csr_array(
        (rng.random((700, 700)) < 0.02) & (labels == labels[:, None]), dtype=float
    )
    words = sparse.csr_array(
        rng.random((700, 8)) < 0.3 + 0.15 * (np.arange(8) % 2 == labels[:, None]), dtype=float
    )
    parts = ["data", "indices", "indptr", "shape"]
    matrices = {
        f"{name}_{part}": getattr(it, part)
        for name, it in [("adj", cited), ("attr", words)]
        for part in parts
    }
    np.savez(tmp_path / "papers.npz", labels=labels, **matrices)
    papers = attention.load(str(tmp_path / "papers.npz"), place)
    graph = st.Pattern(papers.offsets, papers.neighbours, 700)
    assert attention.accuracy(papers, attention.Attention, graph, seed=0, epochs=15) > 0.9


def test_forward_mode_is_refused_rather_than_zero(pattern, draw):
    values = draw(len(COLUMNS)).detach()
    with pytest.raises(NotImplementedError, match="forward-mode"):
        torch.func.jvp(lambda it: st.pool_sum(it, pattern), (values,), (values,))


def test_a_sign_that_is_only_a_flag_crosses_too(place):
    negated = torch.tensor([1 + 2j, 3 - 4j], device=place).conj().imag
    assert negated.is_neg()
    assert serrate.asarray(negated).tolist() == [-2, 4]
