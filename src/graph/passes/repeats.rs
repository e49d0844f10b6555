//! Lets the readers of a step that repeats an earlier one read that instead.

use crate::graph::steps::Steps;
use crate::graph::value::{Pending, Storage, Value};
use crate::ops::custom::Nature;
use foldhash::HashMap;

/// The repeats are left in place, dead.
pub fn merge_repeats(Steps { list, buffers }: &mut Steps, results: &mut [Value]) {
    let (mut originals, mut seen) = (Vec::from_iter(0..buffers.len()), HashMap::default());
    let redirect = |values: &mut [Value], originals: &[usize]| {
        for value in values {
            if let Value::Pending(Pending { storage: Storage::Buffer(buffer), .. }) = value {
                *buffer = originals[*buffer];
            }
        }
    };
    for step in list {
        redirect(&mut step.inputs, &originals);
        if step.op.nature != Nature::Unrepeatable {
            let first = *seen.entry(step.key(|_| true)).or_insert(step.buffers.start);
            step.buffers.clone().zip(first..).for_each(|(buffer, original)| originals[buffer] = original);
        }
    }
    redirect(results, &originals);
}
