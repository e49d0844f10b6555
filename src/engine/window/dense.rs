//! Convolution as a matrix product, whose left operand is read from the image where it lies.

use super::staging::{Needs, staged};
use super::sweep::Sweep;
use super::zones::Zones;
use crate::array::{View, ViewMut};
use crate::engine::matmul::{Packed, strips};
use crate::engine::nest::Pieces;
use crate::engine::{Epilogue, pool};
use crate::error::Result;
use crate::kernels::gemm::{Gemm, Run, Scaling, Strip};
use crate::kernels::window::{Tap, Zone};
use std::array;
use std::ops::Range;

/// Bytes of input and output in a block.
const BLOCK_BYTES: usize = 256 << 10;
/// Each block reads all the weights, which takes as long as multiplying them by a few points.
const FEWEST_POINTS: usize = 96;
/// Weights beyond this size leave the cache between blocks. Those then take whole images in numbers, so that the zones
/// at the edges fill their strips, and threads share the output channels.
const CACHED_WEIGHTS_BYTES: usize = 512 << 10;
const LARGE_BLOCK_BYTES: usize = 1600 << 10;
const LARGE_BLOCK_POINTS: usize = 512;

/// Each group has a matrix with a row for each tap and input channel. `bias` is contiguous, in the GEMM's dtype.
pub fn run(
    gemm: &Gemm,
    groups: &[Packed],
    bias: Option<&View>,
    sweep: &Sweep,
    x: &View,
    z: &ViewMut,
    epilogue: Option<&Epilogue>,
) -> Result {
    let (needs, size, last) = (Needs { dtype: gemm.dtype, channels: 1 }, gemm.dtype.size(), x.rank() - 1);
    let (in_channels, out_channels) = (x.dims()[last], z.dims()[last]);
    let (group_inputs, group_outputs) = (in_channels / groups.len(), out_channels / groups.len());
    let nanos = (z.len() / 200).saturating_mul(size * groups[0].rows().div_ceil(sweep.sparsity()));
    let (threads, is_staged) = (pool::threads_for(nanos), !needs.are_met_by(x));
    let (blocking, widths) = if groups.len() == 1 && groups[0].rows() * out_channels * size > CACHED_WEIGHTS_BYTES {
        let point_len =
            (in_channels.saturating_mul(sweep.inputs_per_point()) / sweep.sparsity()).saturating_add(out_channels);
        let most_points = LARGE_BLOCK_POINTS.saturating_mul(sweep.sparsity());
        let blocking =
            sweep.blocking(x, z, (LARGE_BLOCK_BYTES / size / point_len).clamp(FEWEST_POINTS, most_points), is_staged);
        let is_balanced = blocking.count().is_multiple_of(threads) || blocking.count() >= 8 * threads;
        let width = out_channels.div_ceil(if is_balanced { 1 } else { threads }).next_multiple_of(gemm.panel_cols);
        (blocking, Pieces::new(out_channels, width))
    } else {
        let most_points = (BLOCK_BYTES / ((in_channels + out_channels) * size)).clamp(FEWEST_POINTS, 2048);
        let share = (z.len() / out_channels).div_ceil(threads);
        (sweep.blocking(x, z, most_points.min(share), is_staged), Pieces::new(out_channels, out_channels))
    };

    let epilogue = epilogue.and_then(|own| own.claim(z.as_input()));
    let convolve_block = |index: usize| {
        let (block, (left, width)) = (blocking.block(index / widths.count), widths.get(index % widths.count));
        let part = block.of_output(z, left..left + width);
        staged(needs, &block.of_input(x, 0..in_channels), &part, |x, z| {
            let (mut zones, mut runs) = (Zones::new(&block, x, z.as_input())?, Vec::new());
            for (group, weights) in groups.iter().enumerate() {
                for part in weights.parts(gemm) {
                    let cols = part.cols.start.max(left)..part.cols.end.min(left + width);
                    if cols.is_empty() {
                        continue;
                    }
                    let panels = part.panels.skip((cols.start - part.cols.start) / gemm.panel_cols);
                    let channel = group * group_outputs + cols.start;
                    let output_offset = (channel - left) * size;
                    // The first part of the depth starts from the bias, and the others from the sums so far.
                    let bias =
                        bias.filter(|_| part.rows.start == 0).map(|bias| bias.data().wrapping_add(channel * size));
                    let beta = i64::from(bias.is_some() || part.rows.start > 0);
                    zones.for_each(|Zone { points, taps, .. }| {
                        list_runs(&mut runs, taps, group_inputs, size, part.rows.clone());
                        if runs.is_empty() && part.rows.start > 0 {
                            return;
                        }
                        for (first, rows) in strips(points.len()) {
                            let point = |row: usize| points[first + row.min(rows - 1)];
                            let c = array::from_fn(|row| point(row).output.wrapping_add(output_offset));
                            let strip = Strip {
                                a: array::from_fn(|row| point(row).input.wrapping_add(group * group_inputs * size)),
                                next_a: points
                                    .get(first + rows)
                                    .map_or(0, |next| next.input.addr().wrapping_sub(point(0).input.addr()) as isize),
                                runs: &runs,
                                b: panels,
                                c,
                                addends: c.map(|sums| bias.unwrap_or(sums).cast_const()),
                                cols: cols.len(),
                                scaling: Scaling::sum(beta),
                            };
                            // SAFETY: the runs lie in the group's channels under the taps, and in the part's rows.
                            unsafe { (gemm.strips[rows - 1])(&strip) };
                        }
                    });
                }
            }
            Ok(())
        })?;
        epilogue.map_or(Ok(()), |epilogue| epilogue.after_part(part.as_input()))
    };
    pool::for_each(blocking.count() * widths.count, nanos, |mut blocks| blocks.try_for_each(convolve_block))
}

/// Where the given rows of the weights meet the image. Taps that are next to each other in both make one run.
pub fn list_runs(runs: &mut Vec<Run>, taps: &[Tap], channels: usize, size: usize, rows: Range<usize>) {
    runs.clear();
    let later = &taps[taps.partition_point(|tap| (tap.index + 1) * channels <= rows.start)..];
    for tap in later.iter().take_while(|tap| tap.index * channels < rows.end) {
        let first = tap.index * channels;
        let (start, end) = (first.max(rows.start), (first + channels).min(rows.end));
        let run = Run {
            a_offset: tap.offset + ((start - first) * size) as isize,
            b_row: start - rows.start,
            len: end - start,
        };
        match runs.last_mut() {
            Some(last)
                if (last.a_offset + (last.len * size) as isize, last.b_row + last.len) == (run.a_offset, run.b_row) =>
            {
                last.len += run.len
            }
            _ => runs.push(run),
        }
    }
}
