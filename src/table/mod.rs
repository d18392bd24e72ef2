//! Named columns, whose types are known at run time.

mod any;
mod elementwise;
mod format;
mod levels;
mod memory;
pub(crate) mod names;
mod number;
mod pipeline;
pub(crate) mod rearrange;
mod sharing;
mod structs;
mod views;

use std::ops::RangeBounds;
use std::rc::Rc;

pub use self::any::AnyArray;
pub(crate) use self::any::{Values, expect_supported};
pub use self::elementwise::AnyOperand;
pub(crate) use self::levels::MOST_LEVELS;
pub use self::number::{AnyNumber, ValueType};
use self::rearrange::{Descent, Memo, Selecting};
pub use self::sharing::RawParts;
pub use self::views::TypedView;
use crate::error::expect_count;
use crate::ops::Picks;
use crate::rows::checked_range;
use crate::{
    ArrayLike, Device, Error, Flat, Indices, Nested, Number, Offsets, PitchedView, RaggedView,
    Result, Selection, VectorView,
};

#[doc = include_str!("../../docs/tables.md")]
#[derive(Clone)]
pub struct Table {
    device: Device,
    pub(crate) columns: Vec<Column>,
}

#[derive(Clone)]
pub(crate) struct Column {
    pub name: String,
    pub array: AnyArray,
    /// See [`Table::structs_around`].
    pub structs: Option<Vec<(usize, usize)>>,
}

impl Column {
    /// Wraps an error with the column's name.
    pub fn with_name(&self) -> impl FnOnce(Error) -> Error {
        |cause| Error::in_column(&self.name, cause)
    }

    fn with(&self, array: Result<AnyArray>) -> Result<Self> {
        Ok(Self { array: array.map_err(self.with_name())?, ..self.clone() })
    }
}

impl Table {
    /// One with no columns. The first fixes its number of rows.
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), columns: Vec::new() }
    }

    /// Adds a column, or replaces the one of that name. If another may have the same row lengths, it
    /// waits to compare them, and from then on the two share their offsets.
    ///
    /// # Errors
    /// [`Error::InColumn`], if it has another number of rows or another device.
    pub fn insert(&mut self, name: &str, column: impl Into<AnyArray>) -> Result<()> {
        let array =
            self.admitted(name, column.into()).map_err(|cause| Error::in_column(name, cause))?;
        match self.columns.iter_mut().find(|column| column.name == name) {
            Some(column) => column.array = array,
            None => self.columns.push(Column { name: name.into(), array, structs: None }),
        }
        Ok(())
    }

    /// As [`insert`](Self::insert), for building a table in one expression.
    pub fn with(mut self, name: &str, column: impl Into<AnyArray>) -> Result<Self> {
        self.insert(name, column).map(|()| self)
    }

    fn admitted(&self, name: &str, mut array: AnyArray) -> Result<AnyArray> {
        self.device.expect_same(array.device())?;
        if self.names().any(|other| other != name) {
            expect_count!(RowCount, self.rows(), array.rows())?;
        }
        let sizes = |offsets: &Offsets| (offsets.rows(), offsets.elements(), offsets.longest());
        for level in &mut array.levels {
            let all = self.columns.iter().flat_map(|column| &column.array.levels);
            let mut alike: Vec<_> = all.filter(|other| sizes(other) == sizes(level)).collect();
            alike.sort_by_key(|other| (!other.is(level), other.bounds().address()));
            alike.dedup_by(|a, b| a.is(b));
            for other in alike {
                if other.same_as(level)? {
                    *level = other.clone();
                    break;
                }
            }
        }
        Ok(array)
    }

    /// Takes a column out.
    ///
    /// # Errors
    /// [`Error::NoSuchColumn`].
    pub fn remove(&mut self, name: &str) -> Result<AnyArray> {
        Ok(self.columns.remove(self.number_of(name)?).array)
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The number of rows, which is 0 if it has no columns.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.array.rows())
    }

    /// Its columns' names, in order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.iter().map(|(name, _)| name)
    }

    /// Its columns and their names, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &AnyArray)> {
        self.columns.iter().map(|column| (column.name.as_str(), &column.array))
    }

    /// A column of whatever type.
    ///
    /// # Errors
    /// [`Error::NoSuchColumn`], which lists the nearest names.
    pub fn column(&self, name: &str) -> Result<&AnyArray> {
        Ok(&self.columns[self.number_of(name)?].array)
    }

    /// A typed view of a column of any depth.
    ///
    /// # Errors
    /// [`Error::NoSuchColumn`], or [`Error::InColumn`] with both types.
    pub fn view<'a, V: TypedView<'a>>(&'a self, name: &str) -> Result<V> {
        self.column(name)?.view().map_err(|cause| Error::in_column(name, cause))
    }

    /// As [`view`](Self::view), for a column with a value for each row.
    pub fn vector<T: Number>(&self, name: &str) -> Result<VectorView<'_, T>> {
        self.view(name)
    }

    /// As [`view`](Self::view), for a column with a row of values for each.
    pub fn ragged<T: Number>(&self, name: &str) -> Result<RaggedView<'_, T>> {
        self.view(name)
    }

    /// As [`view`](Self::view), for a column with a fixed number of values for each.
    pub fn pitched<T: Number>(&self, name: &str) -> Result<PitchedView<'_, T>> {
        self.view(name)
    }

    /// As [`view`](Self::view), for a column with rows of rows.
    pub fn nested<T: Number>(&self, name: &str) -> Result<Nested<RaggedView<'_, T>>> {
        self.view(name)
    }

    /// The columns that some [patterns](Self#names) match, in the same memory.
    ///
    /// # Errors
    /// [`Error::NoSuchColumn`] if one matches none.
    pub fn select_columns(&self, patterns: &[&str]) -> Result<Self> {
        let columns =
            self.matching(patterns)?.into_iter().map(|number| self.columns[number].clone());
        Ok(Self { device: self.device.clone(), columns: columns.collect() })
    }

    /// Some neighbouring rows, in the same memory. Waits once for each distinct `Offsets`.
    ///
    /// # Errors
    /// [`Error::RangeOutOfBounds`].
    pub fn slice_rows(&self, rows: impl RangeBounds<usize>) -> Result<Self> {
        let (rows, mut descent) = (checked_range(rows, self.rows(), "rows")?, Descent::new());
        self.mapped(&self.device, |array| descent.slice(array, rows.clone()))
    }

    /// A copy of these rows, which may repeat. Waits once, and once for each distinct `Offsets`.
    ///
    /// # Errors
    /// [`Error::RowOutOfRange`].
    pub fn select_rows(&self, rows: &(impl Indices + ?Sized)) -> Result<Self> {
        self.picked(Picks::new(&self.device, rows, self.rows())?)
    }

    /// A copy of the rows where a mask is not zero. Waits as [`select_rows`](Self::select_rows) does.
    ///
    /// # Errors
    /// [`Error::RowCount`] unless it has an entry for each.
    pub fn filter_rows(&self, mask: &(impl ArrayLike<u8, Flat> + ?Sized)) -> Result<Self> {
        self.picked(Picks::marked(&self.device, mask, self.rows())?)
    }

    /// The whole table, with a selection made within each row of the columns that some
    /// [patterns](Self#names) match. It waits only for columns that do not share the selection's
    /// offsets, or that have further levels.
    ///
    /// # Errors
    /// [`Error::NoSuchColumn`], or [`Error::InColumn`] for one with other row lengths.
    pub fn select_within(&self, patterns: &[&str], selection: &Selection) -> Result<Self> {
        let (mut table, mut selecting) = (self.clone(), Selecting::new(selection, 0));
        for number in self.matching(patterns)? {
            let column = &self.columns[number];
            table.columns[number] = column.with(selecting.apply(&column.array))?;
        }
        Ok(table)
    }

    /// The rows of each part in turn, with the columns in the first one's order. Does not wait.
    ///
    /// # Errors
    /// [`Error::NoSuchColumn`] or [`Error::InColumn`], unless all have the same names and types.
    pub fn concat(device: &Device, parts: &[&Self]) -> Result<Self> {
        let Some(first) = parts.first() else { return Ok(Self::new(device)) };
        for part in parts.iter().filter(|part| part.columns.len() > first.columns.len()) {
            part.names().try_for_each(|name| first.column(name).map(drop))?;
        }
        let mut memo = Memo::new();
        let joined = |column: &Column| {
            let arrays: Result<Vec<_>> =
                parts.iter().map(|part| part.column(&column.name)).collect();
            column.with(rearrange::concat(device, &arrays?, &mut memo))
        };
        Ok(Self {
            device: device.clone(),
            columns: first.columns.iter().map(joined).collect::<Result<_>>()?,
        })
    }

    /// A copy on any device, through the host. Waits.
    pub fn to_device(&self, device: &Device) -> Result<Self> {
        let mut memo = Memo::new();
        self.mapped(device, |array| rearrange::copy_to(device, array, &mut memo))
    }

    pub(crate) fn picked(&self, rows: Picks) -> Result<Self> {
        let (rows, mut descent) = (Rc::new(rows), Descent::new());
        self.mapped(&self.device, |array| descent.pick(&array.levels, &array.values, &rows))
    }

    fn mapped(
        &self,
        device: &Device,
        mut map: impl FnMut(&AnyArray) -> Result<AnyArray>,
    ) -> Result<Self> {
        let mapped = |column: &Column| Ok(Column { array: map(&column.array)?, ..column.clone() });
        Ok(Self {
            device: device.clone(),
            columns: self.columns.iter().map(mapped).collect::<Result<_>>()?,
        })
    }

    fn number_of(&self, name: &str) -> Result<usize> {
        let unknown = || names::unknown(&self.names().collect::<Vec<_>>(), name);
        self.names().position(|known| known == name).ok_or_else(unknown)
    }

    fn matching(&self, patterns: &[&str]) -> Result<Vec<usize>> {
        names::matching(&self.names().collect::<Vec<_>>(), patterns)
    }
}
