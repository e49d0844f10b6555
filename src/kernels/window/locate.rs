//! Where the maximum of each window lies.

use super::Zone;
use crate::array::{DType, Primitive};
use crate::kernels::element::with_primitive;

/// The zone's outputs are `i64`.
pub struct Location<'a> {
    pub zone: Zone<'a>,
    pub channels: usize,
    /// Bytes from one channel to the next, in the input and in the output.
    pub strides: [isize; 2],
    /// Positions count elements from here, and start again after `period`.
    pub origin: *const u8,
    pub period: usize,
    /// Whether a tie goes to the later tap.
    pub takes_last: bool,
}

/// Writes the position of each window's maximum or NaN, or -1 if it has no tap.
///
/// # Safety
/// Every tap and output of the zone must have the channels, and no tap may lie before the origin.
pub unsafe fn locate_max(dtype: DType, job: &Location) {
    // SAFETY: as the caller promises.
    unsafe { with_primitive!(dtype, P => locate::<P>(job)) }
}

unsafe fn locate<P: Primitive>(&Location { zone, channels, strides, origin, period, takes_last }: &Location) {
    let beats = |value: P, best: P| !best.is_nan() & (value.is_nan() | (value > best));
    for point in zone.points {
        for point in (0..channels as isize).map(|channel| point.moved(channel * strides[0], channel * strides[1])) {
            let taps = zone.taps.iter().map(|tap| point.input.wrapping_offset(tap.offset));
            // SAFETY: the taps lie in the input.
            let found = taps.map(|at| (at, unsafe { at.cast::<P>().read_unaligned() })).reduce(|best, next| {
                let wins = if takes_last { !beats(best.1, next.1) } else { beats(next.1, best.1) };
                if wins { next } else { best }
            });
            let position = found.map_or(-1, |(at, _)| ((at.addr() - origin.addr()) / size_of::<P>() % period) as i64);
            // SAFETY: the output has this channel.
            unsafe { point.output.cast::<i64>().write_unaligned(position) };
        }
    }
}
