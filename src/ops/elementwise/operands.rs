//! What ops that are made of formulas do with their operands.

use crate::array::{ArrayType, Axes, DType, DTypes, Scalar, View, ViewMut, overlap};
use crate::engine::{self, BlockKernel};
use crate::error::Result;
use crate::kernels::Params;
use crate::kernels::formula::Formula;
use crate::ops::custom::{Operand, Output, Request};
use crate::ops::reduce::totals::SUM;
use smallvec::SmallVec;
use std::ops::Range;

pub const fn floats(name: &'static str) -> Operand {
    Operand::new(name, DTypes::FLOATS)
}

pub const fn integers(name: &'static str) -> Operand {
    Operand::new(name, DTypes::INTEGERS)
}

pub const fn values(name: &'static str) -> Operand {
    Operand::new(name, DTypes::VALUES)
}

/// A real-valued result of the input's shape.
#[inline]
pub fn real_like(input: &ArrayType) -> Output {
    Output::like(input, input.dtype.or_float())
}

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

/// For an op that writes `first` and then reads its inputs again: runs it on inputs that `first` does not overlap.
#[inline]
pub fn sparing(inputs: &[&View], first: &ViewMut, run: impl FnOnce(&[&View]) -> Result) -> Result {
    let at_risk = |input: &View| overlap::may_overlap(input, first.as_input());
    if inputs.iter().any(|input| at_risk(input)) { engine::isolating(inputs, at_risk, run) } else { run(inputs) }
}

/// Runs `each` on every output and the input at its place, which that output alone may overlap.
pub fn sparing_each(inputs: &[View], outputs: &[ViewMut], each: impl Fn(&View, &ViewMut) -> Result) -> Result {
    /// More arrays than this are copied, rather than each compared with every output.
    const MOST_COMPARED: usize = 512;
    if let [output] = outputs {
        return each(&inputs[0], output);
    }
    // Outputs do not overlap each other, so an input that is its own output is safe from the rest.
    let is_safe = |(input, own): (&View, &ViewMut)| {
        overlap::coincide(input, own.as_input())
            || outputs.len() <= MOST_COMPARED
                && outputs.iter().all(|output| !overlap::may_overlap(input, output.as_input()))
    };
    let all_safe = inputs.iter().zip(outputs).all(is_safe);
    engine::isolating(
        &inputs[..outputs.len()].iter().collect::<Vec<_>>(),
        |_| !all_safe,
        |inputs| inputs.iter().zip(outputs).try_for_each(|(input, output)| each(input, output)),
    )
}

#[inline]
pub fn check_alike((name, operand): (&str, &ArrayType), (model_name, model): (&str, &ArrayType)) -> Result {
    let (own, dims) = (operand.dims(), model.dims());
    ensure!(operand.has_dims(dims), "{name} has shape {own:?}; it must be {dims:?}, as {model_name} has");
    Ok(())
}

/// Checks the gradient of a result of shape `dims`. One element stands for that value throughout.
#[inline]
pub fn check_dz(dz: &ArrayType, dims: &[usize]) -> Result {
    ensure!(
        dz.has_dims(dims) || dz.len() == 1 || dz.has_long_axes_of(dims),
        "dz has shape {:?}; it must be {dims:?}, as the result's is, or have one element",
        dz.dims()
    );
    Ok(())
}

/// An operand that has one element or the long axes of `dims`, in a shape that broadcasts to them.
#[inline]
pub fn aligned<'a>(operand: &View<'a>, dims: &[usize]) -> View<'a> {
    match operand.len() {
        _ if operand.has_dims(dims) => operand.clone(),
        1 => operand.element(0),
        _ => operand.with_unit_axes(dims),
    }
}

/// The same, in exactly the shape `dims`.
pub fn expanded<'a>(operand: &View<'a>, dims: &[usize]) -> Result<View<'a>> {
    aligned(operand, dims).broadcast(dims)
}
