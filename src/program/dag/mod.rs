//! What a program's closures leave behind: a small graph in which equal nodes are one node.

mod build;
mod faults;
mod flatten;
mod job;
mod node;
mod schedule;
mod tables;

use std::cell::RefCell;
use std::iter;

use rustc_hash::FxHashMap;

pub use self::job::{Cost, Job};
pub use self::node::{Action, Domain, Id, Node, Op, Reduction};
pub use self::schedule::{Schedule, Step, Strategy};
use crate::DType;
use crate::ops::Function;

/// The depth of the loops that fill tables. Each depth has a bit in [`Facts::loops`], and users'
/// loops have the lower ones.
pub const TABLE_DEPTH: u8 = 63;

pub struct Dag {
    nodes: RefCell<Vec<(Node, Facts)>>,
    ids: RefCell<FxHashMap<Node, Id>>,
}

/// What is known of a node and all that it is made of.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    /// A bit for the depth of each loop whose variable it depends on.
    pub loops: u64,
    /// The longest chain of operands.
    pub height: u32,
    /// The longest chain of folds. Two nodes of one level do not depend on each other.
    pub level: u32,
    /// The deepest nesting of loops. The node's cost is this power of a row's length.
    pub degree: u32,
    /// The same, counting only loops that cannot be hoisted out of the loops around it.
    inner_degree: u32,
    /// Whether it needs a loop, or a [long function](Function::is_long).
    pub costly: bool,
    pub has_long_function: bool,
}

impl Default for Dag {
    /// Reserves room for a usual program, since growing would take as long as building it.
    fn default() -> Self {
        const USUAL_NODES: usize = 400;
        let ids = FxHashMap::with_capacity_and_hasher(USUAL_NODES, Default::default());
        Self { nodes: Vec::with_capacity(USUAL_NODES).into(), ids: ids.into() }
    }
}

impl Dag {
    pub fn node(&self, id: Id) -> Node {
        self.nodes.borrow()[id.number()].0
    }

    pub fn op(&self, id: Id) -> Op {
        self.node(id).op
    }

    pub fn dtype(&self, id: Id) -> DType {
        self.node(id).dtype
    }

    pub fn facts(&self, id: Id) -> Facts {
        self.nodes.borrow()[id.number()].1
    }

    pub fn len(&self) -> usize {
        self.nodes.borrow().len()
    }

    pub fn to_vec(&self) -> Vec<Node> {
        self.nodes.borrow().iter().map(|&(node, _)| node).collect()
    }

    pub fn make(&self, op: Op, dtype: DType) -> Id {
        if let Some(simpler) = self.simplified(op, dtype) {
            return simpler;
        }
        *self.ids.borrow_mut().entry(Node { op, dtype }).or_insert_with_key(|&node| {
            let (id, facts) = (Id(self.len() as u32), self.facts_of(op));
            self.nodes.borrow_mut().push((node, facts));
            id
        })
    }

    /// The variables of a domain's loops, from the outermost.
    pub fn indices(&self, domain: Domain) -> impl Iterator<Item = Id> {
        let mut nest = domain.nest;
        iter::from_fn(move || {
            let Op::Nest { index, inner } = self.op(nest?) else { unreachable!("it is a nest") };
            nest = inner;
            Some(index)
        })
    }

    /// The roots and all that they are made of, each after its operands.
    pub fn reachable(&self, roots: &[Id]) -> Vec<Id> {
        fn visit(nodes: &[(Node, Facts)], id: Id, seen: &mut [bool], order: &mut Vec<Id>) {
            seen[id.number()] = true;
            nodes[id.number()].0.op.for_each_operand(|operand| {
                if !seen[operand.number()] {
                    visit(nodes, operand, seen, order);
                }
            });
            order.push(id);
        }
        let nodes = self.nodes.borrow();
        let (mut seen, mut order) = (vec![false; nodes.len()], Vec::with_capacity(nodes.len()));
        for &root in roots {
            if !seen[root.number()] {
                visit(&nodes, root, &mut seen, &mut order);
            }
        }
        order
    }

    /// Rebuilds the roots, with whatever `replace` returns for a node in that node's place.
    /// `replace` also gets the map from the earlier nodes to their new versions.
    fn rewrite(
        &self,
        roots: &[Id],
        mut replace: impl FnMut(Id, &FxHashMap<Id, Id>) -> Option<Id>,
    ) -> Vec<Id> {
        let mut made = FxHashMap::default();
        for id in self.reachable(roots) {
            let Node { op, dtype } = self.node(id);
            let again = || self.make(op.map_operands(|operand| made[&operand]), dtype);
            let new = replace(id, &made).unwrap_or_else(again);
            made.insert(id, new);
        }
        roots.iter().map(|root| made[root]).collect()
    }

    fn simplified(&self, op: Op, dtype: DType) -> Option<Id> {
        let is_true = |id| self.op(id) == Op::Constant(1);
        match op {
            Op::Cast(value) | Op::Bits(value) if self.dtype(value) == dtype => Some(value),
            Op::Select { condition, if_set, .. } if is_true(condition) => Some(if_set),
            Op::Apply(Function::And, [a, b, _]) if is_true(a) => Some(b),
            Op::Apply(Function::And, [a, b, _]) if is_true(b) || a == b => Some(a),
            Op::Apply(Function::Minimum | Function::Maximum, [a, b, _]) if a == b => Some(a),
            Op::Apply(Function::Less, [index, limit, _]) => match self.op(index) {
                Op::Index { end, .. } if self.is_at_most(end, limit) => Some(self.always()),
                _ => None,
            },
            _ => None,
        }
    }

    fn is_at_most(&self, length: Id, limit: Id) -> bool {
        match self.op(length) {
            _ if length == limit => true,
            Op::Apply(Function::Minimum, [a, b, _]) => a == limit || b == limit,
            _ => false,
        }
    }

    fn facts_of(&self, op: Op) -> Facts {
        let (nodes, mut facts) = (self.nodes.borrow(), Facts::default());
        op.for_each_operand(|operand| {
            let its = &nodes[operand.number()].1;
            facts.loops |= its.loops;
            facts.height = facts.height.max(its.height + 1);
            facts.level = facts.level.max(its.level);
            facts.degree = facts.degree.max(its.degree);
            facts.inner_degree = facts.inner_degree.max(its.inner_degree);
            facts.costly |= its.costly;
            facts.has_long_function |= its.has_long_function;
        });
        match op {
            Op::Index { depth, .. } => facts.loops |= 1 << depth,
            Op::Apply(function, _) if function.is_long() => {
                (facts.costly, facts.has_long_function) = (true, true)
            }
            Op::Entry { position, .. } => facts.costly = self.facts(position).costly,
            // If the row is cut into pieces, an earlier loop must total each piece.
            Op::Before { .. } => facts.level += 1,
            Op::Fold { domain, .. } | Op::Write { domain, .. } => {
                for index in self.indices(domain) {
                    facts.loops &= !(1 << self.depth_of(index));
                    facts.inner_degree += 1;
                }
                facts.degree = facts.degree.max(facts.inner_degree);
                (facts.level, facts.costly) = (facts.level + 1, true);
            }
            _ => {}
        }
        if facts.loops == 0 {
            facts.inner_degree = 0;
        }
        facts
    }

    fn depth_of(&self, index: Id) -> u8 {
        let Op::Index { depth, .. } = self.op(index) else { unreachable!("it is an index") };
        depth
    }

    /// The start and the end of a loop.
    pub fn range_of(&self, index: Id) -> [Id; 2] {
        let Op::Index { start, end, .. } = self.op(index) else { unreachable!("it is an index") };
        [start, end]
    }
}
