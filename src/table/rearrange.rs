//! Moving the items of several arrays alike. Each level that they share is worked out once, so their
//! results share it too.

use std::ops::{Range, RangeBounds};
use std::rc::Rc;

use super::any::{AnyArray, Values};
use crate::ops::{Picks, with_word};
use crate::rows::checked_range;
use crate::{ArrayLike, Device, DeviceArray, Flat, Indices, Offsets, Pitched, Result, Selection};

/// Each does to one array what the [`Table`](crate::Table)'s method does to every column, with the
/// same errors and waits.
impl AnyArray {
    /// Some neighbouring items, in the same memory.
    pub fn slice_rows(&self, rows: impl RangeBounds<usize>) -> Result<Self> {
        Descent::new().slice(self, checked_range(rows, self.rows(), "rows")?)
    }

    /// A copy of these items, which may repeat.
    pub fn select_rows(&self, rows: &(impl Indices + ?Sized)) -> Result<Self> {
        let rows = Picks::new(self.device(), rows, self.rows())?;
        Descent::new().pick(&self.levels, &self.values, &rows.into())
    }

    /// A copy of the items where a mask is not zero.
    pub fn filter_rows(&self, mask: &(impl ArrayLike<u8, Flat> + ?Sized)) -> Result<Self> {
        let rows = Picks::marked(self.device(), mask, self.rows())?;
        Descent::new().pick(&self.levels, &self.values, &rows.into())
    }

    /// A copy with a selection made within each of its outermost rows.
    pub fn select_within(&self, selection: &Selection) -> Result<Self> {
        Selecting::new(selection, 0).apply(self)
    }

    /// Its items, and then those of each other part.
    pub fn concat(&self, others: &[&Self]) -> Result<Self> {
        concat(self.device(), &[&[self], others].concat(), &mut Memo::new())
    }

    /// A copy on any device.
    pub fn to_device(&self, device: &Device) -> Result<Self> {
        copy_to(device, self, &mut Memo::new())
    }
}

/// The result for each list of levels that has been seen. Lists match if they share their offsets.
pub struct Memo<T>(Vec<(Vec<Offsets>, T)>);

impl<T: Clone> Memo<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn find_or(&mut self, levels: &[Offsets], make: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some((_, found)) = self.0.iter().find(|(known, _)| are_shared(known, levels)) {
            return Ok(found.clone());
        }
        let made = make()?;
        self.0.push((levels.into(), made.clone()));
        Ok(made)
    }
}

pub fn are_shared(a: &[Offsets], b: &[Offsets]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is(b))
}

/// Follows a choice of an array's outermost items down through its levels, to a choice of its
/// values.
pub struct Descent<Choice>(Memo<(Offsets, Choice)>);

impl<Choice: Clone> Descent<Choice> {
    pub fn new() -> Self {
        Self(Memo::new())
    }

    fn follow(
        &mut self,
        levels: &[Offsets],
        mut choice: Choice,
        through: impl Fn(&Choice, &Offsets) -> Result<(Offsets, Choice)>,
    ) -> Result<(Vec<Offsets>, Choice)> {
        let mut new = Vec::new();
        for (level, offsets) in levels.iter().enumerate() {
            let (offsets, inner) =
                self.0.find_or(&levels[..=level], || through(&choice, offsets))?;
            new.push(offsets);
            choice = inner;
        }
        Ok((new, choice))
    }
}

impl Descent<Range<usize>> {
    /// The result shares the array's memory.
    pub fn slice(&mut self, array: &AnyArray, rows: Range<usize>) -> Result<AnyArray> {
        let (levels, items) =
            self.follow(&array.levels, rows, |rows, offsets| offsets.part(rows.clone()))?;
        Ok(AnyArray { levels, values: array.values.part(items)? })
    }
}

impl Descent<Rc<Picks>> {
    pub fn pick(
        &mut self,
        levels: &[Offsets],
        values: &Values,
        rows: &Rc<Picks>,
    ) -> Result<AnyArray> {
        let through = |rows: &Rc<Picks>, offsets: &Offsets| {
            rows.of_rows(offsets).map(|(offsets, items)| (offsets, Rc::new(items)))
        };
        let (levels, items) = self.follow(levels, rows.clone(), through)?;
        let values = with_word!(values.dtype, W => match values.is_pitched {
            true => values.like(items.of_vectors(&values.view::<W, Pitched>())?),
            false => values.like(items.of_elements(&values.view::<W, Flat>())?),
        });
        Ok(AnyArray { levels, values })
    }
}

/// Applies a selection to the rows of one level.
pub struct Selecting<'s> {
    selection: &'s Selection,
    level: usize,
    /// The selected items' indices. They are made on first use, since only arrays with further
    /// levels need them.
    picks: Option<Rc<Picks>>,
    descent: Descent<Rc<Picks>>,
}

impl<'s> Selecting<'s> {
    pub fn new(selection: &'s Selection, level: usize) -> Self {
        Self { selection, level, picks: None, descent: Descent::new() }
    }

    pub fn apply(&mut self, array: &AnyArray) -> Result<AnyArray> {
        let AnyArray { levels, values } = array;
        let (outer, [offsets, inner @ ..]) = levels.split_at(self.level) else {
            return Err(array.not_of_type("ragged rows".into()));
        };
        let items = if inner.is_empty() && !values.is_pitched {
            let kept = with_word!(values.dtype, W => {
                values.like(self.selection.apply(&values.in_rows::<W>(offsets))?.into_parts().0)
            });
            AnyArray { levels: Vec::new(), values: kept }
        } else {
            self.selection.expect_source(offsets)?;
            let picks =
                self.picks.clone().map_or_else(|| self.selection.picks().map(Rc::new), Ok)?;
            self.descent.pick(inner, values, self.picks.insert(picks))?
        };
        let levels = [outer, &[self.selection.offsets().clone()], &items.levels].concat();
        Ok(AnyArray { levels, ..items })
    }
}

/// The items of each part in turn. There is at least one.
pub fn concat(device: &Device, parts: &[&AnyArray], memo: &mut Memo<Offsets>) -> Result<AnyArray> {
    let first = parts[0];
    if let Some(odd) = parts.iter().find(|part| part.type_name() != first.type_name()) {
        return Err(odd.not_of_type(first.type_name()));
    }
    let level = |level: usize| {
        let all: Vec<_> = parts.iter().map(|part| part.levels[level].clone()).collect();
        memo.find_or(&all, || Offsets::concat(device, &all.iter().collect::<Vec<_>>()))
    };
    let levels = (0..first.levels.len()).map(level).collect::<Result<_>>()?;
    macro_rules! joined {
        ($layout:ty) => {
            with_word!(first.dtype(), W => {
                let views: Vec<_> = parts.iter().map(|part| part.values.view::<W, $layout>()).collect();
                let views: Vec<_> = views.iter().map(|view| &**view).collect();
                first.values.like(DeviceArray::concat(device, &views)?)
            })
        };
    }
    let values = if first.values.is_pitched { joined!(Pitched) } else { joined!(Flat) };
    Ok(AnyArray { levels, values })
}

pub fn copy_to(device: &Device, array: &AnyArray, memo: &mut Memo<Offsets>) -> Result<AnyArray> {
    let level = |offsets: &Offsets| {
        memo.find_or(std::slice::from_ref(offsets), || Offsets::new(device, &offsets.to_vec()?))
    };
    let (levels, values) = (array.levels.iter().map(level).collect::<Result<_>>()?, &array.values);
    let values = with_word!(values.dtype, W => match values.is_pitched {
        true => values.like(values.view::<W, Pitched>().to_device(device)?),
        false => values.like(values.view::<W, Flat>().to_device(device)?),
    });
    Ok(AnyArray { levels, values })
}
