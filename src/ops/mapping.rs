//! Applies formulas to operands of any dtypes, in a float type that holds them all.

use super::custom::Request;
use super::reduce::totals::SUM;
use crate::array::{Axes, DType, Scalar, View, ViewMut};
use crate::engine::{self, BlockKernel};
use crate::error::Result;
use crate::kernels::Params;
use crate::kernels::formula::Formula;
use smallvec::SmallVec;
use std::ops::Range;

/// The dtype of a real-valued computation's intermediate arrays: float32 or float64.
#[inline]
pub fn working_dtype(inputs: &[&View]) -> DType {
    inputs.iter().fold(DType::F32, |dtype, input| dtype.promote(input.dtype))
}

/// Maps a real-valued formula, in a float type that holds all the inputs and the first output.
#[inline]
pub fn apply(formula: Formula, params: &[f64], inputs: &[&View], outputs: &[&ViewMut]) -> Result {
    let kernel = (formula.kernel)(working_dtype(inputs).promote(outputs[0].dtype));
    engine::map(&kernel, &Params::new(&kernel, params.iter().copied().map(Scalar::Float)), inputs, outputs)
}

/// What [`apply`] does with all the inputs, for a result like the first. They must have one shape.
pub fn as_applied(formula: Formula, params: &[f64], request: &Request) -> Option<BlockKernel> {
    let (x, inputs) = (request.input(0), (0..request.input_count()).map(|input| request.input(input)));
    let kernel = (formula.kernel)(
        inputs.clone().fold(DType::F32.promote(x.dtype.or_float()), |dtype, input| dtype.promote(input.dtype)),
    );
    let params = Params::new(&kernel, params.iter().copied().map(Scalar::Float));
    inputs.clone().all(|input| input.has_dims(x.dims())).then(|| BlockKernel { params, ..kernel.into() })
}

pub fn have_one_dtype(request: &Request, mut inputs: Range<usize>) -> bool {
    let first = request.input(inputs.start).dtype;
    inputs.all(|input| request.input(input).dtype == first)
}

/// Undoes a broadcast: sums the terms over the axes of `dims` along which `total` repeats. The inputs broadcast
/// to `dims`. Without a formula, the one input is the terms.
pub fn sum_back(terms: Option<Formula>, params: &[f64], inputs: &[&View], dims: &[usize], total: &ViewMut) -> Result {
    if total.is_empty() {
        return Ok(());
    }
    if total.has_long_axes_of(dims) {
        return engine::write_as(total, dims, |total| match terms {
            Some(terms) => apply(terms, params, inputs, &[total]),
            None => engine::copy(inputs[0], total),
        });
    }
    let inputs = inputs.iter().map(|input| input.broadcast(dims)).collect::<Result<SmallVec<[_; 3]>>>()?;
    let params: SmallVec<[_; 3]> = params.iter().copied().map(Scalar::Float).collect();
    let (sum, axes) = (terms.map_or(SUM, |terms| SUM.of(terms)), Axes::broadcast_along(total.dims(), dims));
    sum.run(&inputs.iter().collect::<SmallVec<[_; 3]>>(), axes, &params, total)
}
