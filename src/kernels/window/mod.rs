//! Loops over sliding windows, apart from the matrix product of a dense convolution.
//!
//! Padding is never read: a job lists only the taps that lie in the image.

mod correlate;
mod dots;
mod locate;
mod patches;
mod route;
mod route_runs;
mod slide;

use crate::array::Primitive;
use crate::simd::Vector;
pub use correlate::{Correlation, correlate_channels, correlate_pairs};
pub use dots::{Dots, MOST_DOTS, dot_products};
pub use locate::{Location, locate_max};
pub use patches::{Mover, Offsets, Patches, folding, unfolding};
pub use route::{Routing, route_to_max};
pub use route_runs::{RunRouting, route_runs_to_max};
pub use slide::{Channelwise, Job, Lanes, Planes};

/// Elements taken at a time. A job with fewer takes them singly.
pub const WIDTH: usize = 16;

/// One position of the window.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Point {
    /// The channels under its first tap.
    pub input: *const u8,
    pub output: *mut u8,
}

impl Point {
    #[inline(always)]
    pub fn moved(self, input_bytes: isize, output_bytes: isize) -> Self {
        Self { input: self.input.wrapping_offset(input_bytes), output: self.output.wrapping_offset(output_bytes) }
    }
}

/// One element of the window.
#[derive(Clone, Copy)]
pub struct Tap {
    /// Bytes from a point's first tap.
    pub offset: isize,
    /// Its place in the whole window, in c order.
    pub index: usize,
}

/// A register of the inputs under one tap, for the outputs of a run from `first` on. They are `STEP` apart, 1 or 2.
///
/// # Safety
/// Those inputs must exist. Nothing beyond the last is read.
#[inline(always)]
unsafe fn run_inputs<P: Primitive, V: Vector<P>, const STEP: usize>(tap: *const u8, first: usize) -> V {
    let tap = tap.cast::<P>();
    // SAFETY: as the caller promises.
    unsafe {
        match STEP {
            2 => V::load(tap.add(2 * first)).alternate(0, V::load(tap.add(2 * first + V::LANES - 1)), 1),
            _ => V::load(tap.add(first)),
        }
    }
}

/// [`run_inputs`] with a step of 2, for a tap and for its neighbour, whose inputs are the gaps.
#[inline(always)]
unsafe fn run_input_pairs<P: Primitive, V: Vector<P>>(tap: *const u8, first: usize) -> [V; 2] {
    let pairs = tap.cast::<P>().wrapping_add(2 * first);
    // SAFETY: the caller vouches for both taps' inputs.
    let (front, back) = unsafe { (V::load(pairs), V::load(pairs.add(V::LANES))) };
    [front.alternate(0, back, 0), front.alternate(1, back, 1)]
}

/// Points whose windows have the same taps within the image. There may be no such tap.
#[derive(Clone, Copy)]
pub struct Zone<'a> {
    pub points: &'a [Point],
    pub taps: &'a [Tap],
    /// How many outputs along the last spatial axis each point stands for.
    pub run: usize,
}
