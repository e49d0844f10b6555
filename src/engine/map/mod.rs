//! Elementwise loops, with broadcasting.

mod flat;
mod tiled;

use super::copy::isolating;
use super::pool;
use crate::array::{DType, Flat, FlatMut, View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::{Cost, Kernel, Params};

const MAX_OPERANDS: usize = 8;

/// Whether an output should be written past the cache, where ordinary stores would first read it in, only to evict it.
#[inline]
pub(super) fn outgrows_cache(output_bytes: usize, input_bytes: impl Iterator<Item = usize>) -> bool {
    output_bytes >= 12 << 20 && input_bytes.fold(output_bytes, usize::saturating_add) >= 24 << 20
}

/// Applies `kernel` to the inputs, broadcast to the shape that all the outputs have.
///
/// Operands convert to and from the kernel's dtypes. An output may be an input.
#[inline]
pub fn map(kernel: &Kernel, params: &Params, inputs: &[&View], outputs: &[&ViewMut]) -> Result {
    assert!(inputs.len() == usize::from(kernel.inputs) && outputs.len() == usize::from(kernel.outputs));
    apply(Step::Compute(kernel, params), inputs, outputs)
}

/// As [`map`] for inputs as long as the output, or of one element. `None`, with nothing done, if an operand
/// is not in the kernel's dtype or overlaps the output in part.
#[inline(always)]
pub fn map_flat(kernel: &Kernel, params: &Params, inputs: &[Flat], output: FlatMut) -> Option<Result> {
    assert!(inputs.len() == usize::from(kernel.inputs) && kernel.outputs == 1);
    flat::run(Step::Compute(kernel, params), inputs, &[output])
}

#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Compute(&'a Kernel, &'a Params),
    Copy(DType),
}

impl Step<'_> {
    #[inline]
    fn dtypes(self) -> (DType, DType) {
        match self {
            Self::Compute(kernel, _) => (kernel.input, kernel.output),
            Self::Copy(dtype) => (dtype, dtype),
        }
    }

    /// A rough time for `len` elements on one thread.
    #[inline]
    fn nanos(self, len: usize) -> usize {
        let (input, output) = self.dtypes();
        let (cost, inputs) = match self {
            Self::Compute(kernel, _) => (kernel.cost, usize::from(kernel.inputs)),
            Self::Copy(_) => (Cost::Trivial, 1),
        };
        let arithmetic = (len / 64).saturating_mul(cost as usize * input.size().max(2));
        arithmetic.max(pool::memory_nanos(len * (inputs * input.size() + output.size())))
    }
}

pub(super) fn apply(step: Step, inputs: &[&View], outputs: &[&ViewMut]) -> Result {
    assert!(inputs.len() + outputs.len() <= MAX_OPERANDS);
    if let Some(outcome) = flat::run_views(step, inputs, outputs) {
        return outcome;
    }
    let first = outputs[0];
    for (index, output) in outputs.iter().enumerate().skip(1) {
        assert!(output.has_dims(first.dims()));
        let clash = outputs[..index].iter().any(|earlier| overlap::may_overlap(earlier.as_input(), output.as_input()));
        ensure!(!clash, "output {index} overlaps an earlier output");
    }
    let mut in_place = false;
    for (input, output) in inputs.iter().flat_map(|input| outputs.iter().map(move |output| (input, output.as_input())))
    {
        if overlap::may_overlap(input, output) {
            in_place = true;
            if !overlap::coincide(input, output) {
                let at_risk = |view: &View| std::ptr::eq(view.data(), input.data());
                return isolating(inputs, at_risk, |inputs| apply(step, inputs, outputs));
            }
        }
    }
    let bytes = |view: &View| view.len() * view.dtype.size();
    let streams = !in_place && outgrows_cache(bytes(first.as_input()), inputs.iter().map(|input| bytes(input)));
    tiled::run(step, inputs, outputs, streams)
}
