//! Keeps an op's writes from the inputs that it has yet to read.

use crate::array::{View, ViewMut, overlap};
use crate::engine;
use crate::error::Result;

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
