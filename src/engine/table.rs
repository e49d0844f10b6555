//! A matrix whose rows are read and written one at a time, while other callers may be doing the same.

use super::copy;
use crate::array::{Primitive, View, ViewMut};
use crate::error::Result;

/// No reference to the matrix is ever made, and only whole rows are copied. So a race between callers can lose an
/// update, which lock-free training accepts, and can do nothing worse.
pub struct Table<'a>(pub &'a ViewMut<'a>);

impl Table<'_> {
    /// Where a row starts, if it can be copied to `len` items of `P` as it is.
    fn direct<P: Primitive>(&self, row: usize, len: usize) -> Option<*mut u8> {
        let (&[rows, cols], &[row_stride, col_stride]) = (self.0.dims(), self.0.strides()) else {
            panic!("a table is a matrix")
        };
        assert!(row < rows && len == cols);
        let start = self.0.data().wrapping_offset(row as isize * row_stride * size_of::<P>() as isize);
        (self.0.dtype == P::DTYPE && col_stride == 1 && len > 0).then_some(start)
    }

    pub fn load<P: Primitive>(&self, row: usize, to: &mut [P]) -> Result {
        let Some(from) = self.direct::<P>(row, to.len()) else {
            return copy(self.0.index(0, row).as_input(), &ViewMut::of_mut_slice(to));
        };
        // SAFETY: the row is as long as the slice, and no view overlaps a mutable slice.
        unsafe { from.copy_to_nonoverlapping(to.as_mut_ptr().cast(), size_of_val(to)) };
        Ok(())
    }

    pub fn store<P: Primitive>(&self, row: usize, from: &[P]) -> Result {
        let Some(to) = self.direct::<P>(row, from.len()) else {
            return copy(&View::of_slice(from), &self.0.index(0, row));
        };
        // SAFETY: the row is as long as the slice, and no slice overlaps a writable view.
        unsafe { to.copy_from_nonoverlapping(from.as_ptr().cast(), size_of_val(from)) };
        Ok(())
    }
}
