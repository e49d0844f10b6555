//! Puts off elementwise steps until another step needs them, so that more of them come together.

use crate::graph::steps::{Step, Steps};
use crate::graph::value::Value;
use crate::ops::custom::Nature;

pub fn gather_maps(Steps { list, buffers }: &mut Steps) {
    let (mut waiting, mut is_waiting) = (Vec::<Step>::new(), vec![false; buffers.len()]);
    for step in std::mem::take(list) {
        if step.kernel.is_some() {
            is_waiting[step.buffers.start] = true;
            waiting.push(step);
            continue;
        }
        let reads =
            |step: &Step, is_it: &dyn Fn(usize) -> bool| step.inputs.iter().filter_map(Value::buffer).any(is_it);
        // Those that finish a product stay with it.
        let finish_last = list.last().zip(waiting.first()).is_some_and(|(last, first)| {
            last.op.nature == Nature::Blockwise && reads(first, &|buffer| buffer == last.buffers.start)
        });
        if finish_last || reads(&step, &|buffer| is_waiting[buffer]) {
            waiting.iter().for_each(|map| is_waiting[map.buffers.start] = false);
            list.append(&mut waiting);
        }
        list.push(step);
    }
    list.append(&mut waiting);
}
