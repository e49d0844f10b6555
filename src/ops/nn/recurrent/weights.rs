//! The products of a recurrent layer: those taken for all steps at once, and the one that each step takes.

use super::course::Course;
use crate::array::{View, ViewMut};
use crate::engine::{self, Packed, Workspace};
use crate::error::Result;
use crate::kernels::gemm::{Gemm, Scaling};
use crate::ops::mapping::sum_back;
use std::ops::Range;

/// What makes the sums `x·input + h·recurrent + bias`, or the gradients of those three.
pub struct Weights<V> {
    pub input: V,
    pub recurrent: V,
    pub bias: Option<V>,
}

impl<'a, Access> Weights<View<'a, Access>> {
    /// From a matrix with the rows for so many input features above the recurrent ones.
    pub fn stacked(matrix: &View<'a, Access>, features: usize, bias: View<'a, Access>) -> Self {
        let (input, recurrent) = (matrix.narrow(0, 0..features), matrix.narrow(0, features..matrix.dims()[0]));
        Self { input, recurrent, bias: Some(bias) }
    }

    pub fn columns(&self, columns: Range<usize>) -> Self {
        let part = |array: &View<'a, Access>| array.narrow(array.rank() - 1, columns.clone());
        Self { input: part(&self.input), recurrent: part(&self.recurrent), bias: self.bias.as_ref().map(part) }
    }
}

impl Weights<View<'_>> {
    /// The sums at every step of a dense `x`, without their recurrent terms.
    pub fn project<'a>(&self, work: &'a Workspace, x: &View) -> Result<ViewMut<'a>> {
        project(work, x, &self.input, self.bias.as_ref())
    }

    /// Given the gradient of the sums, adds to `dx`, and fills the gradients of the input weights and the bias.
    pub fn unproject(&self, x: &View, dsums: &View, dx: &ViewMut, gradients: &Weights<ViewMut>) -> Result {
        let gemm = Gemm::for_dtype(dsums.dtype);
        engine::matmul(&gemm, &rows(dsums), &self.input.swap_axes(0, 1), None, &rows(dx), Scaling::sum(1))?;
        correlate(x, dsums, &gradients.input)?;
        gradients.bias.as_ref().map_or(Ok(()), |dbias| sum_back(None, &[], &[dsums], dsums.dims(), dbias))
    }
}

/// A dense sequence as a matrix with a row for each step of each example.
fn rows<'a, Access>(sequence: &View<'a, Access>) -> View<'a, Access> {
    let dims = sequence.dims();
    sequence.reshape(&[dims[0] * dims[1], dims[2]]).expect("the sequence is dense")
}

/// `x·weights + bias` at every step of a dense `x`.
pub fn project<'a>(work: &'a Workspace, x: &View, weights: &View, bias: Option<&View>) -> Result<ViewMut<'a>> {
    let (sums, gemm) = (work.blank(&[x.dims()[0], x.dims()[1], weights.dims()[1]])?, work.gemm());
    match bias {
        Some(bias) => engine::matmul_plus(&gemm, [&rows(x), weights], None, bias, &rows(&sums), Scaling::sum(1), None),
        None => engine::matmul(&gemm, &rows(x), weights, None, &rows(&sums), Scaling::sum(0)),
    }?;
    Ok(sums)
}

/// The gradient of the weights that turn a dense `x` into sums, given the gradient of those.
pub fn correlate(x: &View, dsums: &View, dweights: &ViewMut) -> Result {
    let gemm = Gemm::for_dtype(dsums.dtype);
    engine::matmul(&gemm, &rows(x).swap_axes(0, 1), &rows(dsums), None, dweights, Scaling::sum(0))
}

/// A matrix that every step multiplies by, converted and packed once.
pub struct Recurrence<'a> {
    gemm: Gemm,
    matrix: View<'a>,
    packed: Option<Packed>,
}

impl<'a> Recurrence<'a> {
    pub fn new(work: &'a Workspace, course: &Course, matrix: &View<'a>) -> Result<Self> {
        let gemm = work.gemm();
        // A single row is multiplied by the matrix as it lies.
        let matrix = if course.batch == 1 && course.steps > 1 { work.dense(matrix) } else { work.converted(matrix) }?;
        let packed = (course.batch > 1 && course.steps > 1).then(|| Packed::new(&gemm, &matrix)).transpose()?;
        Ok(Self { gemm, matrix, packed })
    }

    pub fn bytes(&self) -> usize {
        self.matrix.len() * self.gemm.dtype.size()
    }

    /// Adds the product to `sums` if they are `kept`, and otherwise replaces them.
    pub fn multiply(&self, rows: &ViewMut, sums: &ViewMut, kept: bool) -> Result {
        engine::matmul(&self.gemm, rows.as_input(), &self.matrix, self.packed.as_ref(), sums, Scaling::sum(kept.into()))
    }
}
