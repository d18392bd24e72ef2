"""Graph attention beside PyTorch Geometric's `GATConv`.

    python python/benches/gat_conv.py [--edges 16777216] [--cora cora.npz --seeds 5]

It times one layer forward and back on a GPU, or with `--cora` compares accuracy on any device.
"""

import argparse
import runpy
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean, median

import torch
from torch import Tensor
from torch_geometric.nn import GATConv

import serrate
from serrate.torch import Pattern

EXAMPLE = runpy.run_path(str(Path(__file__).parents[1] / "examples/attention.py"))
# Both are given a graph that has its loops already.
THEIRS = partial(GATConv, add_self_loops=False)
INPUTS, HEADS, HEAD_WIDTH, MEAN_DEGREE = 64, 8, 8, 16


def edge_list(offsets: Tensor, columns: Tensor) -> Tensor:
    return torch.stack([columns, torch.repeat_interleave(offsets.diff())])


def measure(layer: torch.nn.Module, nodes: Tensor, graph: object) -> tuple[float, float]:
    """The median milliseconds of a step, and the most GiB that it takes with its graph."""
    times = []
    for _ in range(8):
        nodes.grad = None
        torch.cuda.synchronize()
        start = time.perf_counter()
        layer(nodes, graph).sum().backward()
        torch.cuda.synchronize()
        times.append(1e3 * (time.perf_counter() - start))
    held = torch.cuda.max_memory_allocated() + serrate.Device.cuda().pool_bytes()
    return median(times[1:]), held / 2**30


def compare_steps(edges: int) -> None:
    torch.manual_seed(0)
    count = edges // MEAN_DEGREE
    # Squaring gives a few nodes thousands of neighbours.
    receivers = (torch.rand(edges) ** 2 * count).long().clamp(max=count - 1)
    offsets = torch.cat(
        [torch.zeros(1).long(), torch.bincount(receivers, minlength=count).cumsum(0)]
    )
    columns = torch.randint(count, (edges,))
    nodes = torch.randn(count, INPUTS, device="cuda", requires_grad=True)

    graphs: dict[str, tuple[Callable[..., torch.nn.Module], Callable[[], object]]] = {
        "GATConv": (THEIRS, lambda: edge_list(offsets, columns).cuda()),
        "serrate": (EXAMPLE["Attention"], lambda: Pattern(offsets.cuda(), columns.cuda(), count)),
    }
    results = {}
    for name, (layer, make) in graphs.items():
        graph = make()
        serrate.Device.cuda().release_unused_memory()
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
        results[name] = measure(layer(INPUTS, HEAD_WIDTH, HEADS).cuda(), nodes, graph)
        print(f"{name}: {results[name][0]:7.1f} ms {results[name][1]:6.2f} GiB", flush=True)
        del graph
    speed, memory = (ours / theirs for theirs, ours in zip(*results.values(), strict=True))
    print(f"{edges} edges, {HEADS} heads: {speed:.2f} of the time and {memory:.2f} of the memory")


def compare_accuracy(path: str, seeds: int) -> None:
    papers = EXAMPLE["load"](path, "cuda" if torch.cuda.is_available() else "cpu")
    for name, layer, graph in [
        ("GATConv", THEIRS, edge_list(papers.offsets, papers.neighbours)),
        (
            "serrate",
            EXAMPLE["Attention"],
            Pattern(papers.offsets, papers.neighbours, len(papers.labels)),
        ),
    ]:
        each = [EXAMPLE["accuracy"](papers, layer, graph, seed) for seed in range(seeds)]
        print(f"{name}: {mean(each):.1%}, the mean of", *(f"{it:.1%}" for it in each), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=2**24)
    parser.add_argument("--cora")
    parser.add_argument("--seeds", type=int, default=5)
    given = parser.parse_args()
    compare_accuracy(given.cora, given.seeds) if given.cora else compare_steps(given.edges)
