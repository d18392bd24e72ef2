"""Checks the results of the example `graph_layers` against PyG's layers, on the same weights.

python3 graph_layers.py CORA.npz RESULTS.parquet
"""

import sys

import numpy as np
import pyarrow.parquet as pq
import torch
from torch_geometric.nn import GATConv, GCNConv
from torch_geometric.utils import to_undirected

HEADS, WIDTH = 8, 64


def main(graph: str, results: str) -> None:
    stored = np.load(graph)

    def sparse(name: str) -> torch.Tensor:
        parts = (
            torch.from_numpy(stored[f"{name}_{part}"]) for part in ("indptr", "indices", "data")
        )
        return torch.sparse_csr_tensor(*parts, tuple(stored[f"{name}_shape"])).to_dense().double()

    features, edges = sparse("attr"), to_undirected(sparse("adj").nonzero().T)
    words = features.shape[1]
    weights = (torch.arange((words + 3) * WIDTH).double() * 37 % 101 / 202 - 0.25).view(-1, WIDTH)
    convolution, attention = GCNConv(words, WIDTH), GATConv(words, WIDTH // HEADS, HEADS)
    shared = {"lin.weight": weights[:words].T, "bias": weights[-1]}
    sources, targets = weights[words:-1].view(2, 1, HEADS, -1)
    convolution.double().load_state_dict(shared)
    attention.double().load_state_dict(shared | {"att_src": sources, "att_dst": targets})

    table = pq.read_table(results)
    for name, layer in (("convolved", convolution), ("attended", attention)):
        found = torch.tensor(table[name].to_pylist()).double()
        expected = layer(features, edges).detach()
        torch.testing.assert_close(found, expected, rtol=0, atol=1e-5)
        print(f"{name}: within {(found - expected).abs().max():.1e} of PyG")


if __name__ == "__main__":
    main(*sys.argv[1:])
