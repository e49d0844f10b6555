//! Removes the steps that no result depends on, such as those whose shape alone was wanted.

use crate::graph::steps::Steps;
use crate::graph::value::Value;

pub fn remove_dead(Steps { list, buffers }: &mut Steps, results: &[Value]) {
    let mut is_read = vec![false; buffers.len()];
    results.iter().filter_map(Value::buffer).for_each(|buffer| is_read[buffer] = true);
    list.reverse();
    list.retain(|step| {
        let is_kept = is_read[step.buffers.clone()].contains(&true);
        step.inputs.iter().filter_map(Value::buffer).for_each(|buffer| is_read[buffer] |= is_kept);
        is_kept
    });
    list.reverse();
}
