//! Convolution as a matrix product, whose left operand is read from the image where it lies.

use super::Slide;
use super::blocks::Blocking;
use super::staging::{Needs, staged};
use super::zones::Zones;
use crate::array::{View, ViewMut};
use crate::engine::matmul::{Packed, strips};
use crate::engine::pool;
use crate::error::Result;
use crate::kernels::gemm::{Gemm, Run, Scaling, Strip};
use crate::kernels::window::{Tap, Zone};
use std::array;
use std::ops::Range;

/// Bytes of input and output in a block.
const BLOCK_BYTES: usize = 256 << 10;
/// Each block reads all the weights, which takes as long as multiplying them by a few points.
const FEWEST_POINTS: usize = 96;

/// Each group has a matrix with a row for each tap and input channel. `bias` is contiguous, in the GEMM's dtype.
pub fn run(gemm: &Gemm, groups: &[Packed], bias: Option<&View>, window: &[Slide], x: &View, z: &ViewMut) -> Result {
    let (needs, size, last) = (Needs { dtype: gemm.dtype, channels: 1 }, gemm.dtype.size(), x.rank() - 1);
    let (in_channels, out_channels) = (x.dims()[last], z.dims()[last]);
    let (group_inputs, group_outputs) = (in_channels / groups.len(), out_channels / groups.len());
    let nanos = (z.len() / 200).saturating_mul(size * groups[0].rows());
    let share = (z.len() / out_channels).div_ceil(pool::threads_for(nanos));
    let most_points = (BLOCK_BYTES / ((in_channels + out_channels) * size)).clamp(FEWEST_POINTS, 2048).min(share);
    let blocking = Blocking::new(window, x, z, most_points, !needs.are_met_by(x));

    let convolve_block = |index: usize| {
        let block = blocking.block(index);
        staged(needs, &block.of_input(x, 0..in_channels), &block.of_output(z, 0..out_channels), |x, z| {
            let (mut zones, mut runs) = (Zones::new(&block, x, z.as_input())?, Vec::new());
            for (group, weights) in groups.iter().enumerate() {
                for part in weights.parts(gemm) {
                    let output_offset = (group * group_outputs + part.cols.start) * size;
                    // The first part of the depth starts from the bias, and the others from the sums so far.
                    let bias =
                        bias.filter(|_| part.rows.start == 0).map(|bias| bias.data().wrapping_add(output_offset));
                    let beta = i64::from(bias.is_some() || part.rows.start > 0);
                    zones.for_each(|Zone { points, taps, .. }| {
                        list_runs(&mut runs, taps, group_inputs, size, part.rows.clone());
                        for (first, rows) in strips(points.len()) {
                            let point = |row: usize| points[first + row.min(rows - 1)];
                            let c = array::from_fn(|row| point(row).output.wrapping_add(output_offset));
                            let strip = Strip {
                                a: array::from_fn(|row| point(row).input.wrapping_add(group * group_inputs * size)),
                                runs: &runs,
                                b: part.panels,
                                c,
                                addends: c.map(|sums| bias.unwrap_or(sums).cast_const()),
                                cols: part.cols.len(),
                                scaling: Scaling::sum(beta),
                            };
                            // SAFETY: the runs lie in the group's channels under the taps, and in the part's rows.
                            unsafe { (gemm.strips[rows - 1])(&strip) };
                        }
                    });
                }
            }
            Ok(())
        })
    };
    pool::for_each(blocking.count(), nanos, |mut blocks| blocks.try_for_each(convolve_block))
}

/// Where the given rows of the weights meet the image. Taps that are next to each other in both make one run.
fn list_runs(runs: &mut Vec<Run>, taps: &[Tap], channels: usize, size: usize, rows: Range<usize>) {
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
