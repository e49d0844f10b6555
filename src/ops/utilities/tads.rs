//! An array as a numbered list of TADs.

use crate::array::{Dims, Layout, View};
use crate::error::Result;
use crate::ops::results::stacked;

/// The view has the axes that number the TADs, and then those that a TAD spans.
pub struct Tads<'a, V> {
    name: &'static str,
    pub(super) view: V,
    /// Where each TAD starts.
    starts: Layout,
    /// Where the caller says that they start.
    table: Option<&'a [i64]>,
}

impl<'a, Access: Clone> Tads<'a, View<'a, Access>> {
    /// Finds the axes of `array` that `tad` spans. The caller's table is then only checked, never followed, so no
    /// TAD can lie outside the array.
    pub fn find(name: &'static str, array: &View<'a, Access>, tad: &Layout) -> Result<Self> {
        let mut wanted = tad.axes().filter(|&(len, _)| len != 1).peekable();
        let (mut outer, mut spanned) = (Dims::new(), Dims::new());
        for (axis, (len, stride)) in array.axes().enumerate() {
            match wanted.next_if(|&wanted| wanted.0 == len && (wanted.1 == stride || array.is_empty())) {
                Some(_) => spanned.push(axis),
                None => outer.push(axis),
            }
        }
        ensure!(
            wanted.peek().is_none(),
            "{name} has shape {:?} and strides {:?}; a TAD of shape {:?} and strides {:?} must span some of those axes",
            array.dims(),
            array.strides(),
            tad.dims(),
            tad.strides()
        );
        let starts = array.pick(outer.iter().copied());
        outer.extend(spanned);
        Ok(Self { name, view: array.permute(&outer), starts, table: None })
    }

    /// With the caller's offsets, one for each TAD.
    pub fn with_table(self, table: Option<&'a [i64]>) -> Self {
        Self { table, ..self }
    }

    /// The same TADs in a copy of the view.
    pub(super) fn with_view<'b>(&self, view: View<'b>) -> Tads<'b, View<'b>> {
        Tads { name: self.name, starts: view.pick(0..self.starts.rank()), view, table: None }
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// Whether there are no elements in all.
    pub fn are_empty(&self) -> bool {
        self.view.is_empty()
    }

    /// The dimensions of one TAD.
    pub(super) fn dims(&self) -> &[usize] {
        &self.view.dims()[self.starts.rank()..]
    }

    pub(super) fn tad_len(&self) -> usize {
        self.dims().iter().product()
    }

    /// The dimensions of `count` TADs along one axis.
    pub(super) fn stacked(&self, count: usize) -> Dims {
        stacked(count, self.dims())
    }

    /// Refuses a number that is no TAD's, or whose offset in the caller's table is wrong.
    pub(super) fn check(&self, number: i64) -> Result {
        let (name, count) = (self.name, self.count());
        ensure!((0..count as i64).contains(&number), "index {number} is out of range for the {count} TADs of {name}");
        if let Some(table) = self.table.filter(|_| !self.are_empty()) {
            let (given, start) = (table[number as usize], self.starts.offset_of(number as usize));
            ensure!(
                given == start as i64,
                "TAD {number} of {name} has offset {given}; by the strides it must be {start}"
            );
        }
        Ok(())
    }

    pub(super) fn check_first(&self, count: usize) -> Result {
        if self.are_empty() { Ok(()) } else { (0..count as i64).try_for_each(|number| self.check(number)) }
    }

    /// One TAD, after some axes of length 1.
    pub(super) fn get(&self, mut number: usize) -> View<'a, Access> {
        let mut tad = self.view.clone();
        for (axis, &len) in self.starts.dims().iter().enumerate().rev().filter(|(_, len)| **len > 1) {
            tad = tad.narrow(axis, number % len..number % len + 1);
            number /= len;
        }
        tad
    }
}
