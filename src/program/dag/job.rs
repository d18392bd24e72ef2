//! The part of a graph that one pass over the rows needs.

use super::{Dag, Id, Node, Op};

/// The nodes that some writes need. Nodes and arguments are renumbered, so two programs that differ
/// only in their numbers and arrays give equal jobs, and share a kernel.
#[derive(Clone, PartialEq, Eq)]
pub struct Job {
    nodes: Vec<Node>,
    writes: Vec<Id>,
    /// A row's size: no loop in it has more iterations.
    size: Id,
    pub cost: Cost,
}

/// How costly a row is for its size. The two decide how many threads share the row.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Cost {
    /// As in [`Facts`](super::Facts).
    pub degree: u32,
    pub has_long_function: bool,
}

impl Job {
    /// Returns the job, and the graph's number for each of the job's arguments.
    pub fn new(dag: &Dag, writes: &[Id], size: Id, cost: Cost) -> (Self, Vec<u32>) {
        let (mut nodes, mut arguments) = (Vec::with_capacity(dag.len()), Vec::new());
        let mut new = vec![Id(0); dag.len()];
        for id in dag.reachable(&[writes, &[size]].concat()) {
            let Node { op, dtype } = dag.node(id);
            let op = match op.map_operands(|operand| new[operand.number()]) {
                Op::Checked { value, .. } => {
                    new[id.number()] = value;
                    continue;
                }
                Op::Argument(number) => {
                    arguments.push(number);
                    Op::Argument(arguments.len() as u32 - 1)
                }
                op => op,
            };
            new[id.number()] = Id(nodes.len() as u32);
            nodes.push(Node { op, dtype });
        }
        let writes = writes.iter().map(|write| new[write.number()]).collect();
        (Self { nodes, writes, size: new[size.number()], cost }, arguments)
    }

    pub fn arguments(&self) -> usize {
        self.nodes.iter().filter(|node| matches!(node.op, Op::Argument(_))).count()
    }

    /// A graph of its own, with the writes and the size.
    pub(super) fn to_dag(&self) -> (Dag, Vec<Id>, Id) {
        let (dag, mut new) = (Dag::default(), Vec::<Id>::new());
        for node in &self.nodes {
            new.push(dag.make(node.op.map_operands(|operand| new[operand.number()]), node.dtype));
        }
        let writes = self.writes.iter().map(|write| new[write.number()]).collect();
        (dag, writes, new[self.size.number()])
    }
}
