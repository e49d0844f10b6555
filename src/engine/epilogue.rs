//! Work that follows a product or a convolution, done on each block of the result while that is in the cache.

use crate::array::{Order, View};
use crate::error::Result;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

/// Takes the rows and the columns of a block.
type Finish<'a> = dyn Fn([Range<usize>; 2]) -> Result + Sync + 'a;

/// A primitive hands it either every element of the result once, or none.
pub struct Epilogue<'a> {
    /// The result, as a dense matrix in c order.
    matrix: View<'a>,
    finish: &'a Finish<'a>,
    is_claimed: AtomicBool,
}

impl<'a> Epilogue<'a> {
    pub fn new(matrix: View<'a>, finish: &'a Finish<'a>) -> Self {
        assert!(matrix.rank() == 2 && matrix.even_stride(Order::C) == Some(1));
        Self { matrix, finish, is_claimed: AtomicBool::new(false) }
    }

    /// If not, the work is still to do.
    pub fn was_run(&self) -> bool {
        self.is_claimed.load(Ordering::Relaxed)
    }

    /// Takes on the duty of finishing, if `z` is the matrix with its rows spread over any number of axes.
    pub(super) fn claim(&self, z: &View) -> Option<&Self> {
        let is_it = (z.data(), z.len(), z.dims().last())
            == (self.matrix.data(), self.matrix.len(), self.matrix.dims().last())
            && z.even_stride(Order::C) == Some(1);
        is_it.then(|| self.is_claimed.store(true, Ordering::Relaxed)).map(|()| self)
    }

    /// Finishes consecutive rows, from the element at `start`.
    pub(super) fn after(&self, start: *const u8, rows: usize, cols: usize) -> Result {
        let (at, width) =
            ((start.addr() - self.matrix.data().addr()) / self.matrix.dtype.size(), self.matrix.dims()[1]);
        let (row, col) = (at / width, at % width);
        (self.finish)([row..row + rows, col..col + cols])
    }

    /// Finishes a box that was cut from the claimed array.
    pub(super) fn after_part(&self, part: &View) -> Result {
        let cols = part.dims()[part.rank() - 1];
        match part.reshape(&[part.len() / cols, cols]) {
            Some(rows) if rows.len() == cols || rows.strides()[0] == self.matrix.dims()[1] as isize => {
                self.after(part.data(), rows.dims()[0], cols)
            }
            _ => (0..part.dims()[0]).try_for_each(|position| self.after_part(&part.index(0, position))),
        }
    }
}
