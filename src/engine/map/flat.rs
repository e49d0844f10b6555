//! The commonest case, with no planning and no scratch memory: dense operands in the kernel's dtypes.

use super::{MAX_OPERANDS, Step, outgrows_cache};
use crate::array::{Flat, FlatMut, View, ViewMut};
use crate::engine::pool;
use crate::engine::port::LONG_ROW;
use crate::error::Result;
use crate::kernels::map::Chunk;
use crate::kernels::{LANES, Rows, Strided, Tile, moves};
use crate::simd;
use smallvec::SmallVec;
use std::ops::Range;

/// [`run`], if the views have one dense layout, scalar inputs aside.
#[inline]
pub(super) fn run_views(step: Step, inputs: &[&View], outputs: &[&ViewMut]) -> Option<Result> {
    let first = outputs[0];
    let is_scalar = |view: &View| view.len() == 1 && view.rank() <= first.rank();
    let alike = first.is_dense()
        && inputs.iter().all(|view| view.matches(first) || is_scalar(view))
        && outputs[1..].iter().all(|view| view.matches(first));
    match (inputs, outputs) {
        _ if !alike => None,
        // With the counts known, the loops over operands unroll.
        ([x], [z]) => run(step, &[Flat::of_view(x)], &[Flat::of_view(z)]),
        ([x, y], [z]) => run(step, &[Flat::of_view(x), Flat::of_view(y)], &[Flat::of_view(z)]),
        _ => {
            let inputs: SmallVec<[_; MAX_OPERANDS]> = inputs.iter().map(|view| Flat::of_view(view)).collect();
            let outputs: SmallVec<[_; MAX_OPERANDS]> = outputs.iter().map(|view| Flat::of_view(view)).collect();
            run(step, &inputs, &outputs)
        }
    }
}

/// `None`, with nothing done, unless the lengths and dtypes suit and every overlap is exact.
#[inline(always)]
pub(super) fn run(step: Step, inputs: &[Flat], outputs: &[FlatMut]) -> Option<Result> {
    let (len, (input_dtype, output_dtype)) = (outputs[0].len(), step.dtypes());
    let (mut suits, mut in_place) = (true, false);
    for input in inputs {
        suits &= input.dtype() == input_dtype;
        suits &= input.len() == len || input.len() == 1 && matches!(step, Step::Compute(..));
        for &output in outputs.iter().filter(|&&output| input.overlaps(output)) {
            suits &= input.coincides(output);
            in_place = true;
        }
    }
    for (index, output) in outputs.iter().enumerate() {
        suits &= (output.dtype(), output.len()) == (output_dtype, len);
        suits &= !outputs[..index].iter().any(|&earlier| output.overlaps(earlier));
    }
    if !suits {
        return None;
    }
    let streams = !in_place && outgrows_cache(outputs[0].bytes(), inputs.iter().map(|input| input.bytes()));
    // Threads part at multiples of a chunk, which spares them ragged ends and shared cache lines.
    Some(pool::for_each(
        len.div_ceil(LONG_ROW),
        step.nanos(len),
        #[inline(always)]
        |units| {
            let part = units.start * LONG_ROW..len.min(units.end * LONG_ROW);
            // SAFETY: the operands suit the step, and each thread has a part of its own.
            unsafe { run_part(step, inputs, outputs, part, streams) };
            Ok(())
        },
    ))
}

/// # Safety
/// The operands must have passed the checks of [`run`], and no other thread may have any of `part`.
#[inline(always)]
unsafe fn run_part(step: Step, inputs: &[Flat], outputs: &[FlatMut], part: Range<usize>, streams: bool) {
    let (mut rows, mut chunks) = ([Rows::NONE; MAX_OPERANDS], [const { Chunk::UNINIT }; MAX_OPERANDS]);
    let (from, to) = rows[..inputs.len() + outputs.len()].split_at_mut(inputs.len());
    for ((from, input), chunk) in from.iter_mut().zip(inputs).zip(&mut chunks) {
        let size = input.dtype().size();
        *from = Rows::new(input.data().wrapping_add(part.start * size), 0);
        if input.len() < outputs[0].len() {
            *from = Rows { repeats: true, ..Rows::new(chunk.start(), 0) };
            let value = Strided { start: input.data(), row_stride: 0, col_stride: 0 };
            // SAFETY: the input has one element, and the chunk has room for `LANES`.
            unsafe { moves::copy(value, from.strided(size), Tile::row(LANES), size) };
        }
    }
    for (to, output) in to.iter_mut().zip(outputs) {
        *to = Rows { streams, ..Rows::new(output.data().wrapping_add(part.start * output.dtype().size()), 0) };
    }
    // SAFETY: every operand holds the part, and an output that overlaps an input coincides with it.
    unsafe {
        match step {
            Step::Compute(kernel, params) => kernel.run_row(from, to, 0, part.len(), params),
            Step::Copy(dtype) if streams => {
                moves::stream(from[0].strided(1), to[0].strided(1), Tile::row(part.len() * dtype.size()))
            }
            Step::Copy(dtype) => to[0].start.copy_from(from[0].start, part.len() * dtype.size()),
        }
    }
    if streams {
        simd::finish_streaming();
    }
}
