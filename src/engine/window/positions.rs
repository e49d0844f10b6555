//! The positions of the windows' maxima.

use super::Slide;
use super::blocks::Blocking;
use super::zones::Zones;
use crate::array::{DType, View, ViewMut, overlap};
use crate::engine::pool;
use crate::error::Result;
use crate::kernels::window::{Channelwise, Location, locate_max};

const BLOCK_POINTS: usize = 256;

/// Writes how many elements after the first of `x` each maximum is stored, modulo `period`; -1 for an empty window.
///
/// `x` must be in the dtype that max pooling computes in, without negative strides. `positions` is `i64`, and apart.
pub fn max_positions(window: &[Slide], x: &View, period: usize, takes_last: bool, positions: &ViewMut) -> Result {
    assert!(x.dtype == Channelwise::max(x.dtype).dtype && x.extent().start == 0);
    assert!(positions.dtype == DType::I64 && !overlap::may_overlap(x, positions.as_input()));
    if positions.is_empty() {
        return Ok(());
    }
    let (last, blocking) = (x.rank() - 1, Blocking::new(window, x, positions, BLOCK_POINTS, false));
    let channels = x.dims()[last];
    let strides = [x, positions.as_input()].map(|view| view.strides()[last] * view.dtype.size() as isize);
    let nanos = window.iter().fold(positions.len(), |terms, slide| terms.saturating_mul(slide.size));
    pool::for_each(blocking.count(), nanos, |blocks| {
        for block in blocks.map(|index| blocking.block(index)) {
            let (inputs, outputs) = (block.of_input(x, 0..channels), block.of_output(positions, 0..channels));
            Zones::new(&block, &inputs, outputs.as_input())?.for_each(|zone| {
                // SAFETY: the zone lies in the operands, and no element of `x` comes before its first.
                unsafe {
                    locate_max(x.dtype, &Location { zone, channels, strides, origin: x.data(), period, takes_last })
                }
            });
        }
        Ok(())
    })
}
