//! Runs the integer kernel over blocks of points, each staged with its padding so that every window is whole.

use super::Rescaling;
use super::panels::{Panel, Panels};
use crate::array::{ArrayType, DType, Dims, Layout, Order, Scalar, View, ViewMut, try_vec};
use crate::engine::nest::Pieces;
use crate::engine::window::Slide;
use crate::engine::window::blocks::{Block, Blocking};
use crate::engine::window::staging::{Needs, with_rooms};
use crate::engine::window::zones::spread;
use crate::engine::{copy, fill, filled, map, pool};
use crate::error::Result;
use crate::kernels::Params;
use crate::kernels::quantised::coding::shift;
use crate::kernels::quantised::product::{Product, Run, STRIP_ROWS, Totals, WORD};
use crate::kernels::window::Point;
use crate::simd::dot::Factors;
use std::cell::Cell;

/// Bytes of staged input in a block.
const BLOCK_BYTES: usize = 48 << 10;
/// Each block reads all its panels, which takes as long as multiplying them by a few points.
const FEWEST_POINTS: usize = 8 * STRIP_ROWS;
const MOST_POINTS: usize = 1024;
/// Multiplying a block by this many outputs takes far longer than staging it.
const SHARE_OUTPUTS: usize = 128;

pub fn run(panels: &Panels, rescaling: &Rescaling, window: &[Slide], x: &View, z: &ViewMut) -> Result {
    let last = x.rank() - 1;
    let nanos = (z.len() / 48).saturating_mul(panels.depth + 8);
    let (threads, points) = (pool::threads_for(nanos), z.len() / z.dims()[last]);
    let point_bytes = window.iter().map(|slide| slide.stride).product::<usize>() * x.dims()[last];
    let most_points = (BLOCK_BYTES / point_bytes).min(points.div_ceil(threads)).clamp(FEWEST_POINTS, MOST_POINTS);
    let blocking = Blocking::new(window, x, z, most_points, true);
    // Threads take panels of their own, which they have just packed, if that repays staging each block again; or if
    // there are too few blocks.
    let ways = (z.dims()[last] / SHARE_OUTPUTS).min(threads).max(threads.div_ceil(blocking.count()));
    let shares = Pieces::even(panels.list.len(), panels.list.len().div_ceil(ways));

    pool::for_each(blocking.count() * shares.count, nanos, |mut tasks| {
        tasks.try_for_each(|task| {
            let (block, (first, count)) =
                (blocking.block(task % blocking.count()), shares.get(task / blocking.count()));
            let share = &panels.list[first..first + count];
            let outputs = share[0].outputs.start..share[count - 1].outputs.end;
            let z = block.of_output(z, outputs.clone());
            let needs = Needs { dtype: if z.dtype.size() == 1 { z.dtype } else { DType::I32 }, channels: 1 };
            padded(panels, &block, &block.of_input(x, 0..x.dims()[last]), |x| {
                if z.dtype.size() == 1 && needs.are_met_by(&z) {
                    return multiply(panels, share, &block, x, &z);
                }
                with_rooms(needs, [Some(&z)], |[room]| {
                    let room = room.expect("it was asked for");
                    multiply(panels, share, &block, x, &room)?;
                    match needs.dtype {
                        DType::I32 => rescaling.apply(outputs.start, room.as_input(), &z),
                        _ => copy(room.as_input(), &z),
                    }
                })
            })
        })
    })
}

/// Lets `body` see all that a block's windows reach, as `[batch, spatial.., groups, padded inputs]`.
fn padded(panels: &Panels, block: &Block, x: &View, body: impl FnOnce(&View) -> Result) -> Result {
    let (dtype, kernel) = match panels.products.factors {
        Factors::Bytes => (DType::U8, shift::<i8>()),
        Factors::Shorts => (DType::I16, shift::<i16>()),
    };
    let (last, inputs) = (x.rank() - 1, x.dims()[x.rank() - 1] / panels.groups);
    let grouped: Dims = x.dims()[..last].iter().copied().chain([panels.groups, inputs]).collect();
    let x = x.reshape(&grouped).expect("an axis splits freely");
    let lengths = block.axes.iter().map(|axis| (axis.outputs.len() - 1) * axis.slide.stride + axis.slide.span());
    let dims: Dims = lengths.chain([panels.groups, panels.padded_inputs]).collect();
    let is_whole = x.has_dims(&dims) && block.axes.iter().all(|axis| axis.slide.before == 0);
    if is_whole && x.dtype == dtype && x.strides()[last + 1] == 1 {
        return body(&x);
    }

    let ty = ArrayType { dtype, layout: Layout::dense(&dims, Order::C)? };
    with_rooms(Needs { dtype, channels: 1 }, [Some(&ty)], |[room]| {
        let room = room.expect("it was asked for");
        if !is_whole {
            fill(Scalar::Signed(panels.x_zero.into()), &room)?;
        }
        let (mut from, mut to) = (x, room.narrow(last + 1, 0..inputs).reinterpret(kernel.output));
        for (axis, along) in block.axes.iter().enumerate() {
            let [reached, inside] = along.slide.shared_with_padded(from.dims()[axis], dims[axis]);
            (from, to) = (from.narrow(axis, reached), to.narrow(axis, inside));
        }
        map(&kernel, &Params::NONE, &[&from, &View::of_slice(&[panels.x_origin])], &[&to])?;
        body(room.as_input())
    })
}

/// `z` has the outputs of the panels in `share`, contiguously, as bytes or as sums.
fn multiply(panels: &Panels, share: &[Panel], block: &Block, x: &View, z: &ViewMut) -> Result {
    let bytes_along = |view: &View, axis: usize| view.strides()[axis] * view.dtype.size() as isize;
    let mut points = try_vec(block.axes.iter().map(|axis| axis.outputs.len()).product())?;
    let mut taps = try_vec(block.axes.iter().map(|axis| axis.slide.size).product())?;
    points.push(Point { input: x.data(), output: z.data() });
    taps.push(Run { offset: 0, words: panels.padded_inputs * x.dtype.size() / WORD });
    for (axis, along) in block.axes.iter().enumerate().rev() {
        let (x_step, z_step) = (bytes_along(x, axis), bytes_along(z.as_input(), axis));
        spread(&mut points, along.outputs.len(), |point| point.moved(x_step * along.slide.stride as isize, z_step));
        let tap_step = x_step * along.slide.dilation as isize;
        spread(&mut taps, along.slide.size, |tap| Run { offset: tap.offset + tap_step, ..tap });
    }
    taps.dedup_by(|next, run| {
        let continues = next.offset == run.offset + (run.words * WORD) as isize;
        run.words += if continues { next.words } else { 0 };
        continues
    });

    let bytes = match z.dtype {
        DType::I8 => Some([i8::MIN, i8::MAX].map(f32::from)),
        DType::U8 => Some([u8::MIN, u8::MAX].map(f32::from)),
        _ => None,
    };
    let (mut totals, mut group) = (filled(0, if panels.needs_totals { points.len() } else { 0 })?, 0);
    for of_group in share.chunk_by(|a, b| a.group == b.group) {
        let step = (of_group[0].group - group) as isize * bytes_along(x, block.axes.len());
        taps.iter_mut().for_each(|run| run.offset += step);
        group = of_group[0].group;
        let (points, runs) = (&points[..], &taps[..]);
        let cells = Cell::from_mut(&mut totals[..]).as_slice_of_cells();
        // SAFETY: the runs lie in the group's channels, under a window that is whole.
        unsafe { (panels.products.total)(&Totals { points, runs, totals: cells }) };
        for panel in of_group {
            let product = Product {
                points,
                totals: &totals,
                runs,
                panel: panels.start_of(panel),
                columns: &panels.columns[panel.columns.clone()],
                cols: panel.outputs.len(),
                output_offset: (panel.outputs.start - share[0].outputs.start) * z.dtype.size(),
                bytes,
            };
            // SAFETY: as above; the panel has a row for each word of the runs, and `z` a channel for each output.
            unsafe { (panels.products.multiply)(&product) };
        }
    }
    Ok(())
}
