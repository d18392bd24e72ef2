//! Turning a loop over each row's elements into a job on bare elements, where rows do not matter.

use super::{Dag, Domain, Id, Op};

impl Dag {
    /// The same writes with each element as a row of its own. That needs them to have one loop, up
    /// to `length`, and to use its variable only in the element's index, which is `begin` plus it.
    pub fn flattened(&self, roots: &[Id], begin: Id, length: Id) -> Option<Vec<Id>> {
        let nest = self.op(*roots.first()?).domain()?.nest?;
        let Op::Nest { index, inner: None } = self.op(nest) else { return None };
        if self.range_of(index)[1] != length {
            return None;
        }
        let unlooped = |&root: &Id| {
            let Op::Write { action, domain, base, at, value } = self.op(root) else { return None };
            let once = Domain { nest: None, ..domain };
            (domain.nest == Some(nest)).then(|| self.write(action, once, [base, at], value))
        };
        let roots = roots.iter().map(unlooped).collect::<Option<Vec<_>>>()?;

        let element = self.add(begin, index);
        let renumbered = |number| self.rewrite(&roots, |id, _| (id == element).then_some(number));
        let rest = self.reachable(&renumbered(self.u64(0)));
        let needs_rows = |&id: &Id| matches!(self.op(id), Op::Row | Op::Index { .. });
        (!rest.iter().any(needs_rows)).then(|| renumbered(self.row()))
    }
}
