//! A window's course over images, in either direction.
//!
//! The transpose of a window is another: flipped, with a stride of 1, over an input whose elements are spaced as far
//! apart as the first one's stride. The gaps between them are like padding, and are neither stored nor computed on.

use super::Slide;
use super::blocks::Blocking;
use crate::array::Layout;
use smallvec::SmallVec;

pub struct Sweep {
    pub window: SmallVec<[Slide; 4]>,
    /// How many positions apart the input's elements count as, along each spatial axis.
    pub spacings: SmallVec<[usize; 4]>,
}

impl Sweep {
    pub fn forward(window: &[Slide]) -> Self {
        Self { window: window.into(), spacings: window.iter().map(|_| 1).collect() }
    }

    /// From the window's outputs back to its inputs. The taps come in reverse order.
    pub fn backward(window: &[Slide]) -> Self {
        let flipped = |slide: &Slide| Slide { stride: 1, before: slide.span() as isize - 1 - slide.before, ..*slide };
        Self {
            window: window.iter().map(flipped).collect(),
            spacings: window.iter().map(|slide| slide.stride).collect(),
        }
    }

    /// How many points of the input a block holds for each of the output.
    pub fn inputs_per_point(&self) -> usize {
        self.window.iter().fold(1, |count: usize, slide| count.saturating_mul(slide.stride))
    }

    /// One tap in this many meets an element of the input.
    pub fn sparsity(&self) -> usize {
        self.spacings.iter().fold(1, |count: usize, &spacing| count.saturating_mul(spacing))
    }

    pub fn blocking(&self, x: &Layout, z: &Layout, most_points: usize, is_staged: bool) -> Blocking {
        Blocking::new(&self.window, x, z, most_points, is_staged).spaced(&self.spacings)
    }
}
