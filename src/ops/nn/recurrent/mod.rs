//! Recurrent layers. Each multiplies its inputs by their weights for all time steps at once, and then follows a
//! `Course` through time. Inside, a sequence is always `[time, batch, features]`, and a cell is a layer of one step.

mod activation;
mod course;
pub mod elman;
pub mod gru;
pub mod lstm;
pub mod sru;
mod weights;

use crate::array::View;
use crate::kernels::formula::formulas;

formulas! {
    MULTIPLY_ADD: reals = |x, y, addend| x.mul_add(y, addend);
}

/// A cell's operand as a sequence of one step.
fn one_step<'a, Access>(matrix: &View<'a, Access>) -> View<'a, Access> {
    matrix.with_unit_axes(&[1, matrix.dims()[0], matrix.dims()[1]])
}

/// The equal parts of the last axis.
fn parts<'a, const N: usize, Access>(array: &View<'a, Access>) -> [View<'a, Access>; N] {
    let axis = array.rank() - 1;
    let len = array.dims()[axis] / N;
    std::array::from_fn(|part| array.narrow(axis, part * len..(part + 1) * len))
}
