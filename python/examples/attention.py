"""Trains a two-layer graph attention network on Cora, as packed by shchur/gnn-benchmark.

    python python/examples/attention.py cora.npz [SEEDS]

With PyTorch Geometric installed, `benches/gat_conv.py --cora` trains its `GATConv` beside it.
"""

import sys
from collections.abc import Callable
from statistics import mean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

import serrate
from serrate.scipy import to_scipy
from serrate.torch import Pattern, bag_sum, gather_rows, repeat_rows, run_softmax

HEADS, HIDDEN, DROPOUT = 8, 8, 0.6


class Attention(nn.Module):
    """Each node takes a weighted mean of the nodes that its row of the graph names."""

    def __init__(self, inputs: int, outputs: int, heads: int, dropout: float = 0) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, heads * outputs, bias=False)
        self.sending = nn.Parameter(torch.empty(heads, outputs))
        self.receiving = nn.Parameter(torch.empty(heads, outputs))
        self.bias = nn.Parameter(torch.zeros(heads * outputs))
        self.dropout = nn.Dropout(dropout)
        for weights in (self.linear.weight, self.sending, self.receiving):
            nn.init.xavier_uniform_(weights)

    def forward(self, nodes: Tensor, graph: Pattern) -> Tensor:
        features = self.linear(nodes).unflatten(1, self.sending.shape)
        scores = gather_rows((features * self.sending).sum(2), graph)
        scores = scores + repeat_rows((features * self.receiving).sum(2), graph)
        shares = run_softmax(functional.leaky_relu(scores, 0.2), graph)
        return bag_sum(features, graph, self.dropout(shares)).flatten(1) + self.bias


class Network(nn.Module):
    def __init__(self, layer: Callable[..., nn.Module], words: int, classes: int) -> None:
        super().__init__()
        self.first = layer(words, HIDDEN, HEADS, dropout=DROPOUT)
        self.second = layer(HEADS * HIDDEN, classes, 1, dropout=DROPOUT)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, nodes: Tensor, graph: object) -> Tensor:
        hidden = functional.elu(self.first(self.dropout(nodes), graph))
        scores: Tensor = self.second(self.dropout(hidden), graph)
        return scores


class Papers(NamedTuple):
    words: Tensor
    labels: Tensor
    offsets: Tensor
    neighbours: Tensor


def load(path: str, device: str) -> Papers:
    """Citations count both ways, and each paper attends to itself too."""
    cited = to_scipy(serrate.read_sparse(path, "adj", device="cpu"))
    words = to_scipy(serrate.read_sparse(path, "attr", device="cpu")).toarray() != 0
    links = (cited + cited.T).tolil()
    links.setdiag(1)
    graph = links.tocsr()
    shares = (words / words.sum(1, keepdims=True).clip(1)).astype(np.float32)
    whole = (np.load(path)["labels"], graph.indptr, graph.indices)
    return Papers(
        *(torch.tensor(it, device=device) for it in (shares, *(it.astype(int) for it in whole)))
    )


def accuracy(
    papers: Papers, layer: Callable[..., nn.Module], graph: object, seed: int, epochs: int = 200
) -> float:
    """It learns from 20 papers of each class, stops by 500 more, and is judged on the rest."""
    labels, order = papers.labels, np.random.default_rng(seed).permutation(len(papers.labels))
    classes, shuffled = int(labels.max()) + 1, labels.cpu().numpy()[order]
    known = np.concatenate([order[shuffled == label][:20] for label in range(classes)])
    stopping, judged = np.split(order[~np.isin(order, known)], [500])

    torch.manual_seed(seed)
    network = Network(layer, papers.words.shape[1], classes).to(labels.device)
    optimizer = torch.optim.Adam(network.parameters(), lr=0.005, weight_decay=5e-4)
    scores = []
    for _ in range(epochs):
        optimizer.zero_grad()
        loss = functional.cross_entropy(network.train()(papers.words, graph)[known], labels[known])
        torch.autograd.backward(loss)
        optimizer.step()
        with torch.no_grad():
            is_right = (network.eval()(papers.words, graph).argmax(1) == labels).float()
        scores.append((float(is_right[stopping].mean()), float(is_right[judged].mean())))
    return max(scores, key=lambda score: score[0])[1]


def main(path: str, seeds: str = "1") -> None:
    papers = load(path, "cuda" if torch.cuda.is_available() else "cpu")
    graph = Pattern(papers.offsets, papers.neighbours, len(papers.labels))
    print(
        f"{mean(accuracy(papers, Attention, graph, seed) for seed in range(int(seeds))):.1%} right"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
