"""`serrate.torch`."""

import serrate.torch as st
import torch

offsets = torch.tensor([0, 2, 3])
graph = st.Pattern(offsets=offsets, columns=torch.tensor([0, 1, 0]), width=2)
x = torch.tensor([[1.0], [3.0]], requires_grad=True)

messages = st.gather_rows(x, graph)
assert st.pool_sum(messages, graph).tolist() == [[4], [1]]
assert st.pool_mean(messages, st.Runs(offsets)).tolist() == [[2], [1]]
assert st.pool_max(messages, offsets).tolist() == [[3], [1]]
assert st.repeat_rows(x, graph).tolist() == [[1], [1], [3]]

shares = st.run_softmax(0 * st.entry_dots(x, x, graph), graph)
st.bag_sum(x, graph, shares).sum().backward()
assert x.grad is not None and x.grad.tolist() == [[1.5], [0.5]]

nested = torch.nested.nested_tensor_from_jagged(torch.tensor([2.0, 5.0, 4.0]), offsets)
assert st.to_nested(st.from_nested(nested) + 1).values().tolist() == [3, 6, 5]
