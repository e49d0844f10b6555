//! Sliding windows over any number of spatial axes: convolution and pooling.
//!
//! Every operand has axes `[batch, spatial.., channels]`, under any strides. The outputs are cut into blocks.
//! A block's operands are used where they lie if they are in the kernel's dtype, with contiguous channels or
//! long contiguous rows, and are otherwise staged. Its points then fall into zones by which taps lie in the image,
//! so padding is neither stored nor computed on.

mod blocks;
mod channelwise;
mod columns;
mod dense;
mod filter;
mod narrow;
mod patches;
mod positions;
pub mod quantised;
mod staging;
mod sweep;
mod weights;
mod zones;

use crate::array::View;
pub use channelwise::{Pooling, max_pool_gradient, pool, spread};
pub use columns::{count_taps, fold, unfold};
pub use filter::{Filter, convolve, convolve_then};
pub use positions::max_positions;
use std::ops::Range;
pub use weights::weights_gradient;

/// How the window moves along one axis. No position may overflow.
#[derive(Clone, Copy)]
pub struct Slide {
    pub size: usize,
    pub stride: usize,
    pub dilation: usize,
    /// The padding before the image.
    pub before: isize,
}

impl Slide {
    pub const ONE_BY_ONE: Self = Self { size: 1, stride: 1, dilation: 1, before: 0 };

    /// From the first tap to the last, inclusive.
    pub fn span(self) -> usize {
        (self.size - 1) * self.dilation + 1
    }

    /// Where in the image a tap of an output lies.
    pub fn position(self, output: usize, tap: usize) -> isize {
        (output * self.stride) as isize - self.before + (tap * self.dilation) as isize
    }

    /// The taps of an output that lie in an image of length `len`.
    fn taps_within(self, len: usize, output: usize) -> Range<usize> {
        steps_within(len, self.position(output, 0), self.dilation, self.size)
    }

    /// Those of `count` outputs whose given tap lies in an image of length `len`.
    pub fn outputs_within(self, len: usize, tap: usize, count: usize) -> Range<usize> {
        steps_within(len, self.position(0, tap), self.stride, count)
    }

    /// Whether all the taps of `count` outputs lie in an image of length `len`.
    pub fn stays_within(self, len: usize, count: usize) -> bool {
        [0, self.size - 1].iter().all(|&tap| self.outputs_within(len, tap, count).len() == count)
    }

    /// The padding that centres the windows of `count` outputs on an image of length `len`. It may be negative.
    pub fn same_padding(self, len: usize, count: usize) -> isize {
        ((count.saturating_sub(1) * self.stride + self.span()) as isize - len as isize) / 2
    }

    /// Where an image of length `len` meets a padded copy of length `padded_len`: the range in each.
    fn shared_with_padded(self, len: usize, padded_len: usize) -> [Range<usize>; 2] {
        let within = steps_within(len, -self.before, 1, padded_len);
        let first = if within.is_empty() { 0 } else { (within.start as isize - self.before) as usize };
        [first..first + within.len(), within]
    }

    /// Along `axis`, the inputs that a tap lies on, and the outputs for which it does.
    pub fn under_tap<'x, 'z, A, B>(
        self,
        tap: usize,
        axis: usize,
        x: &View<'x, A>,
        z: &View<'z, B>,
    ) -> (View<'x, A>, View<'z, B>) {
        let within = self.outputs_within(x.dims()[axis], tap, z.dims()[axis]);
        let first = if within.is_empty() { 0 } else { self.position(within.start, tap) as usize };
        (x.step(axis, first, self.stride, within.len()), z.narrow(axis, within))
    }
}

fn tap_count(window: &[Slide]) -> usize {
    window.iter().map(|slide| slide.size).product()
}

/// The `i < count` for which `first + i·step` is in `0..len`.
#[inline]
fn steps_within(len: usize, first: isize, step: usize, count: usize) -> Range<usize> {
    let steps_to = |position: isize| match position - first {
        ..=0 => 0,
        distance if distance as usize > count.saturating_sub(1) * step => count,
        distance => (distance as usize).div_ceil(step),
    };
    Some(steps_to(0)..steps_to(len as isize)).filter(|steps| !steps.is_empty()).unwrap_or(0..0)
}
