//! Convolution from many channels to very few, as in the gradient of a network's first layer.

use super::dense::list_runs;
use super::staging::{Needs, staged};
use super::sweep::Sweep;
use super::tap_count;
use super::zones::Zones;
use crate::array::{View, ViewMut, try_vec};
use crate::engine::pool;
use crate::error::Result;
use crate::kernels::Rows;
use crate::kernels::window::{Dots, Zone, dot_products};

/// Bytes of input in a block.
const BLOCK_BYTES: usize = 256 << 10;
const MOST_POINTS: usize = 4096;

/// `weights` has a contiguous row for each output, with an element for each tap and input. `bias` is contiguous too.
pub fn run(weights: &View, bias: &View, sweep: &Sweep, x: &View, z: &ViewMut) -> Result {
    let (dtype, size, last) = (weights.dtype, weights.dtype.size(), x.rank() - 1);
    let (needs, inputs, count) = (Needs { dtype, channels: 1 }, x.dims()[last], z.dims()[last]);
    let nanos = (z.len() / 128).saturating_mul(size * weights.dims()[1].div_ceil(sweep.sparsity()));
    let fitting = (BLOCK_BYTES / size / inputs / sweep.inputs_per_point()).saturating_mul(sweep.sparsity());
    let most_points = fitting.min(MOST_POINTS).min((z.len() / count).div_ceil(pool::threads_for(nanos)));
    let blocking = sweep.blocking(x, z, most_points, !needs.are_met_by(x));
    pool::for_each(blocking.count(), nanos, |blocks| {
        let (weights, mut runs) =
            (Rows::new(weights.data(), weights.strides()[0] * size as isize), try_vec(tap_count(&sweep.window))?);
        blocks.map(|index| blocking.block(index)).try_for_each(|block| {
            staged(needs, &block.of_input(x, 0..inputs), &block.of_output(z, 0..count), |x, z| {
                Zones::new(&block, x, z.as_input())?.for_each(|Zone { points, taps, .. }| {
                    list_runs(&mut runs, taps, inputs, size, 0..usize::MAX);
                    // SAFETY: the runs lie in the channels under the taps, and in the rows of the weights.
                    unsafe { dot_products(dtype, &Dots { points, runs: &runs, weights, bias: bias.data(), count }) }
                });
                Ok(())
            })
        })
    })
}
