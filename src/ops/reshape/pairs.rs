//! All pairs within a row, and across two arrays' rows.

use super::{Measure, Rule};
use crate::error::expect_count;
use crate::rows::{Integers, Shape};
use crate::{ArrayRef, Element, Error, Layout, Offsets, RaggedDeviceArray, Result};

/// The first and the second half of each pair, with shared offsets.
type Halves<A, B = A> = (RaggedDeviceArray<A>, RaggedDeviceArray<B>);

/// Each gives two ragged arrays that share their offsets: the first and the second half of each
/// pair, ordered by the first and then by the second. Each waits once, to learn their size, and fails
/// with [`Error::TooLarge`] or [`Error::OutOfMemory`] if there are too many pairs.
impl<T: Element, L: Layout> ArrayRef<T, L> {
    /// The elements at every two positions `i < j` of each row. A row of fewer than two has none.
    ///
    /// ```
    /// # use serrate::*;
    /// let muons = RaggedDeviceArray::from_rows(&Device::best()?, [vec![5, 6, 7], vec![8]])?;
    /// let (first, second) = muons.row_pairs()?;
    /// assert_eq!(first.to_rows()?, [vec![5, 5, 6], vec![]]);
    /// assert_eq!(second.to_rows()?, [vec![6, 7, 7], vec![]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_pairs(&self) -> Result<Halves<T>> {
        self.device().refuse_in_graph("`row_pairs`")?;
        let pairs = self.count_pairs(Measure::Pairs)?;
        // SAFETY: each row has as many cells as pairs, whose halves lie within it.
        let half = |rule: Rule| unsafe { rule.take(&pairs, self.shape(), self) };
        Ok((half(Rule::Earlier)?, half(Rule::Later)?))
    }

    /// The positions of [`row_pairs`](Self::row_pairs), with which to [`row_take`](Self::row_take)
    /// from several arrays of one shape.
    ///
    /// ```
    /// # use serrate::*;
    /// let muons = RaggedDeviceArray::from_rows(&Device::best()?, [vec![5, 6, 7], vec![8]])?;
    /// let (i, j) = muons.row_pair_positions()?;
    /// assert_eq!((i.to_vec()?, j.to_vec()?), (vec![0, 0, 1], vec![1, 2, 2]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_pair_positions(&self) -> Result<Halves<u64>> {
        self.device().refuse_in_graph("`row_pair_positions`")?;
        let pairs = self.count_pairs(Measure::Pairs)?;
        let half = |rule: Rule| rule.number(self.device(), &pairs, self.shape());
        Ok((half(Rule::Earlier)?, half(Rule::Later)?))
    }

    /// Every element of each row with every element of the same row of `other`.
    ///
    /// ```
    /// # use serrate::*;
    /// let device = Device::best()?;
    /// let jets = RaggedDeviceArray::from_rows(&device, [vec![1, 2], vec![3]])?;
    /// let muons = RaggedDeviceArray::from_rows(&device, [vec![0.5, 1.5], vec![]])?;
    /// let (jet, muon) = jets.row_cross_pairs(&muons)?;
    /// assert_eq!(jet.to_rows()?, [vec![1, 1, 2, 2], vec![]]);
    /// assert_eq!(muon.to_rows()?, [vec![0.5, 1.5, 0.5, 1.5], vec![]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::RowCount`] or [`Error::DeviceMismatch`].
    pub fn row_cross_pairs<U: Element>(
        &self,
        other: &ArrayRef<U, impl Layout>,
    ) -> Result<Halves<T, U>> {
        self.device().refuse_in_graph("`row_cross_pairs`")?;
        let (pairs, lengths) = (self.count_cross_pairs(other)?, other.shape());
        // SAFETY: each row has as many cells as the product of its two lengths.
        unsafe {
            let first = Rule::Quotient.take(&pairs, lengths, self)?;
            Ok((first, Rule::Remainder.take(&pairs, lengths, other)?))
        }
    }

    /// The positions of [`row_cross_pairs`](Self::row_cross_pairs), with the same errors.
    ///
    /// ```
    /// # use serrate::*;
    /// let jets = RaggedDeviceArray::from_rows(&Device::best()?, [vec![7, 8]])?;
    /// let (i, j) = jets.row_cross_pair_positions(&jets)?;
    /// assert_eq!((i.to_vec()?, j.to_vec()?), (vec![0, 0, 1, 1], vec![0, 1, 0, 1]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn row_cross_pair_positions(
        &self,
        other: &ArrayRef<impl Element, impl Layout>,
    ) -> Result<Halves<u64>> {
        self.device().refuse_in_graph("`row_cross_pair_positions`")?;
        let pairs = self.count_cross_pairs(other)?;
        let half = |rule: Rule| rule.number(self.device(), &pairs, other.shape());
        Ok((half(Rule::Quotient)?, half(Rule::Remainder)?))
    }

    fn count_cross_pairs(&self, other: &ArrayRef<impl Element, impl Layout>) -> Result<Shape> {
        self.device().expect_same(other.device())?;
        expect_count!(RowCount, self.rows(), other.rows())?;
        self.count_pairs(Measure::CrossPairs(other.shape()))
    }

    fn count_pairs(&self, pairs: Measure) -> Result<Shape> {
        let rows = self.rows();
        Offsets::check_rows(rows)?;
        let counts =
            pairs.added_to(&Integers::repeating(self.device(), 0, rows), self.shape(), 1)?;
        match Offsets::scan(&Integers::of_buffer(&counts, 0, rows)) {
            Err(Error::BadLength { .. }) => Err(Error::TooLarge),
            offsets => offsets.map(Shape::Ragged),
        }
    }
}
