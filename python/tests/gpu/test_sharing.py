"""PyTorch, CuPy and Awkward on a real GPU: the same address, and order while streams are busy."""

import gc

import awkward as ak
import cupy
import pytest
import torch

import serrate
import serrate.torch as st
from serrate.awkward import from_awkward, to_awkward

COUNT = 1 << 22
# About a fifth of a second, which is far longer than the host takes between two steps of a test.
BUSY_CYCLES = 400_000_000


@pytest.fixture(autouse=True)
def gpu():
    """Loading a kernel or growing a pool waits, and would hide a missing order."""
    device = serrate.Device.cuda(0)
    for _ in range(2):
        warm = [serrate.full(COUNT, 1, "float32", device) + 1 for _ in range(4)]
        warm[0].row_sum().tolist()
        float(torch.from_dlpack(warm[0]).clone().fill_(1).sum())
    torch.cuda._sleep(1)
    del warm
    gc.collect()
    torch.cuda.synchronize()
    return device


def warm_stream():
    """It does not keep order with the default stream, or with ours."""
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        blocks = [torch.ones(COUNT, device="cuda") for _ in range(4)]
        float(blocks[0].sum())
    return stream


def keep_busy(stream):
    with torch.cuda.stream(stream):
        torch.cuda._sleep(BUSY_CYCLES)


def ours_as_torchs(device):
    return torch.cuda.ExternalStream(device.raw_stream)


def only_cuda_array_interface(source):
    interface = source.__cuda_array_interface__
    return type("Bare", (), {"__cuda_array_interface__": interface, "source": source})()


def test_the_same_address_both_ways(gpu):
    ours = serrate.arange(12, device=gpu).as_pitched(3, 4)[:, 1:]
    borrowed = [
        torch.from_dlpack(ours),
        torch.as_tensor(only_cuda_array_interface(ours), device="cuda"),
    ]
    for theirs in borrowed:
        assert theirs.data_ptr() == ours.address and theirs.tolist() == ours.tolist()
    for theirs in [cupy.from_dlpack(ours), cupy.asarray(only_cuda_array_interface(ours))]:
        assert theirs.data.ptr == ours.address and theirs.tolist() == ours.tolist()

    tensor, array = torch.arange(6.0, device="cuda"), cupy.arange(6.0)
    for theirs, address in [(tensor, tensor.data_ptr()), (array, array.data.ptr)]:
        for ours in [serrate.asarray(theirs), serrate.asarray(only_cuda_array_interface(theirs))]:
            assert (ours.address, ours.device, ours.row_sum()[0]) == (address, gpu, 15)
    assert serrate.asarray(array[::-2]).tolist() == [5, 3, 1]
    assert serrate.asarray(tensor.reshape(2, 3).T).tolist() == [[0, 3], [1, 4], [2, 5]]


def test_awkward_at_the_same_address(gpu):
    rows = [[2.0, 5.0], [], [4.0]]
    theirs = ak.to_backend(ak.Array(rows), "cuda")
    ours = from_awkward(theirs)
    back = to_awkward(ours)
    assert ours.device == gpu and ak.backend(back) == "cuda"
    assert theirs.layout.content.data.data.ptr == ours.address == back.layout.content.data.data.ptr
    assert ak.to_backend(back, "cpu").tolist() == ours.tolist() == rows
    back.layout.offsets.data[:] = 10**9
    assert ours.row_sum().tolist() == [7, 0, 4]


def test_a_borrower_waits_for_our_busy_stream(gpu):
    side = warm_stream()
    keep_busy(ours_as_torchs(gpu))
    ours = serrate.full(COUNT, 3, "float32", gpu) + 4
    with torch.cuda.stream(side):
        borrowed = torch.from_dlpack(ours)
        copy = borrowed.clone()
        assert not side.query()
        assert bool((copy == 7).all())


def test_we_wait_for_a_lenders_busy_stream(gpu):
    side = warm_stream()
    keep_busy(side)
    with torch.cuda.stream(side):
        ours = serrate.from_dlpack(torch.full((COUNT,), 2.0, device="cuda"))
    total = ours.row_sum()
    assert not side.query()
    assert total.tolist() == [2 * COUNT]


def test_we_wait_for_the_stream_that_the_cuda_array_interface_names(gpu):
    side = warm_stream()
    with cupy.cuda.ExternalStream(side.cuda_stream):
        theirs = cupy.zeros(COUNT, "float32")
        theirs.fill(1)
        keep_busy(side)
        theirs.fill(2)
        ours = serrate.asarray(only_cuda_array_interface(theirs))
    assert ours.row_sum().tolist() == [2 * COUNT]


def test_our_pool_does_not_reuse_lent_memory_under_a_busy_borrower(gpu):
    side, ours = warm_stream(), serrate.full(COUNT, 7, "float32", gpu)
    address = ours.address
    with torch.cuda.stream(side):
        borrowed = torch.from_dlpack(ours)
        keep_busy(side)
        copy = borrowed.clone()
    del ours, borrowed
    others = [serrate.full(COUNT, 0, "float32", gpu) for _ in range(16)]
    torch.cuda.synchronize()
    assert address in [other.address for other in others], "nothing was reused, so nothing is shown"
    assert bool((copy == 7).all())


def test_foreign_memory_is_not_released_under_our_busy_stream(gpu):
    side = warm_stream()
    with torch.cuda.stream(side):
        theirs = torch.full((COUNT,), 2.0, device="cuda")
        address, ours = theirs.data_ptr(), serrate.from_dlpack(theirs)
        keep_busy(ours_as_torchs(gpu))
        total = ours.row_sum()
        del theirs, ours
        others = [torch.zeros(COUNT, device="cuda") for _ in range(16)]
    assert address in [other.data_ptr() for other in others], (
        "nothing was reused, so nothing is shown"
    )
    assert total.tolist() == [2 * COUNT]


@pytest.mark.parametrize("is_made_there", [True, False])
def test_gradients_follow_the_current_stream_and_never_wait(is_made_there):
    side, count = torch.cuda.Stream(), 1 << 10
    with torch.cuda.stream(side if is_made_there else torch.cuda.default_stream()):
        columns = torch.randint(count, (4 * count,), device="cuda")
        pattern = st.Pattern(torch.arange(0, 4 * count + 1, 4, device="cuda"), columns, count)

    def step(start):
        nodes = (start + 1).requires_grad_()
        shares = st.run_softmax(st.entry_dots(nodes, nodes, pattern), pattern)
        pooled = st.pool_max(shares, pattern) + st.pool_mean(
            st.gather_rows(nodes[..., 0], pattern), pattern
        )
        total = (st.bag_sum(nodes, pattern, shares) * pooled[..., None]).square().sum()
        return torch.autograd.grad(total, nodes)[0]

    with torch.cuda.stream(side):
        start = torch.randn(count, 2, 4, device="cuda")
        expected = step(start)
        step(-start)
        torch.cuda.synchronize()
        keep_busy(side)
        found = step(start)
        assert not side.query()
        torch.testing.assert_close(found, expected)
