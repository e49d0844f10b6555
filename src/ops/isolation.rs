//! Keeps an op's writes from the inputs that it has yet to read.

use crate::array::{View, ViewMut, overlap};
use crate::engine;
use crate::error::Result;
use std::ops::Range;

/// Up to this many outputs are each compared with an input. More are sorted, and searched.
const FEW_OUTPUTS: usize = 8;

/// The memory of some outputs, against which any number of inputs can be tested.
pub struct Written<'a> {
    outputs: &'a [ViewMut<'a>],
    /// By address, each output's number, and the range from its start to the furthest end so far.
    sorted: Vec<(usize, Range<usize>)>,
}

impl<'a> Written<'a> {
    #[inline]
    pub fn by(outputs: &'a [ViewMut<'a>]) -> Self {
        let mut sorted = Vec::new();
        if outputs.len() > FEW_OUTPUTS {
            sorted.extend(outputs.iter().map(overlap::addresses).enumerate());
            sorted.sort_unstable_by_key(|(_, range)| range.start);
            let mut furthest = 0;
            for (_, range) in &mut sorted {
                furthest = range.end.max(furthest);
                range.end = furthest;
            }
        }
        Self { outputs, sorted }
    }

    /// False only if the input surely shares no byte with an output.
    pub fn may_reach(&self, input: &View) -> bool {
        let meets = |output: &ViewMut| overlap::may_overlap(input, output.as_input());
        if self.sorted.is_empty() {
            return self.outputs.iter().any(meets);
        }
        let own = overlap::addresses(input);
        let earlier = &self.sorted[..self.sorted.partition_point(|(_, range)| range.start < own.end)];
        earlier
            .iter()
            .rev()
            .take_while(|(_, range)| own.start < range.end)
            .any(|&(number, _)| meets(&self.outputs[number]))
    }
}

/// For an op that writes `first` and then reads its inputs again: runs it on inputs that `first` does not overlap.
#[inline]
pub fn sparing(inputs: &[&View], first: &ViewMut, run: impl FnOnce(&[&View]) -> Result) -> Result {
    let at_risk = |input: &View| overlap::may_overlap(input, first.as_input());
    if inputs.iter().any(|input| at_risk(input)) { engine::isolating(inputs, at_risk, run) } else { run(inputs) }
}

/// Runs `each` on every output and the input at its place, which that output alone may overlap.
pub fn sparing_each(inputs: &[View], outputs: &[ViewMut], each: impl Fn(&View, &ViewMut) -> Result) -> Result {
    if let [output] = outputs {
        return each(&inputs[0], output);
    }
    // Outputs do not overlap each other, so an input that is its own output is safe from the rest.
    let written = Written::by(outputs);
    let is_safe =
        |(input, own): (&View, &ViewMut)| overlap::coincide(input, own.as_input()) || !written.may_reach(input);
    let all_safe = inputs.iter().zip(outputs).all(is_safe);
    engine::isolating(
        &inputs[..outputs.len()].iter().collect::<Vec<_>>(),
        |_| !all_safe,
        |inputs| inputs.iter().zip(outputs).try_for_each(|(input, output)| each(input, output)),
    )
}
