//! Decompositions, and what is solved with them.
//!
//! Each op is a function that plans it for one matrix. All compute in `f64`.

mod batch;
pub mod cholesky;
pub mod eigen;
mod halving;
pub mod lu;
mod panels;
pub mod qr;
pub mod square_root;
pub mod svd;
pub mod triangular;

use crate::engine::filled;
use crate::error::Result;
use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::{MatMut, MatRef};

/// What every file of this family uses.
mod prelude {
    pub(super) use super::batch::{A, B, Matrices, PerMatrix, Routine};
    pub(super) use super::panels::reserve_panels;
    pub(super) use super::{Matrix, multiply, normalise, product, undefined, with_stack};
    pub use crate::array::Order;
    pub use crate::error::Result;
    pub use crate::ops::custom::{Argument, Listing, Op, Request, Source};
    pub use crate::ops::operands::{floats, values};
    pub use faer::prelude::{Reborrow, ReborrowMut};
    pub use faer::{MatMut, MatRef, Par};
}

/// Working memory, by columns. Unlike faer's own matrix, it reports a failure to allocate.
struct Matrix {
    items: Vec<f64>,
    rows: usize,
    cols: usize,
}

impl Matrix {
    fn zeros(rows: usize, cols: usize) -> Result<Self> {
        Ok(Self { items: filled(0.0, rows.saturating_mul(cols))?, rows, cols })
    }

    fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.items, self.rows, self.cols)
    }

    fn view_mut(&mut self) -> MatMut<'_, f64> {
        MatMut::from_column_major_slice_mut(&mut self.items, self.rows, self.cols)
    }
}

fn with_stack<T>(need: StackReq, run: impl FnOnce(&mut MemStack) -> T) -> Result<T> {
    panels::reserve_panels()?;
    let mut memory = MemBuffer::try_new(need).map_err(|_| error!("cannot allocate {} bytes", need.size_bytes()))?;
    Ok(run(MemStack::new(&mut memory)))
}

/// Divides a matrix by a power of four that brings its largest element near 1, so that no square overflows, and
/// gives that power. `None` if an element is not finite: no iteration should be started on those.
fn normalise(mut matrix: MatMut<f64>) -> Option<f64> {
    let largest =
        matrix.as_ref().col_iter().flat_map(|col| col.iter()).fold(0, |bits, item| item.abs().to_bits().max(bits));
    let largest = Some(f64::from_bits(largest)).filter(|largest| largest.is_finite())?;
    let scale = libm::ldexp(1.0, libm::frexp(largest).1.clamp(-1000, 1000) & !1);
    multiply(matrix.as_mut(), scale.recip());
    Some(scale)
}

fn multiply(matrix: MatMut<f64>, factor: f64) {
    matrix.col_iter_mut().for_each(|col| col.iter_mut().for_each(|item| *item *= factor));
}

/// The results for a matrix that is not finite.
fn undefined(results: &mut [MatMut<f64>]) -> Result {
    results.iter_mut().for_each(|result| result.fill(f64::NAN));
    Ok(())
}

/// `product = a·b`.
fn product(product: MatMut<f64>, a: MatRef<f64>, b: MatRef<f64>) -> Result {
    panels::reserve_panels()?;
    faer::linalg::matmul::matmul(product, faer::Accum::Replace, a, b, 1.0, faer::Par::Seq);
    Ok(())
}
