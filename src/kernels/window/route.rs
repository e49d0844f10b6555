//! The gradient of max pooling.

use super::{WIDTH, Zone};
use crate::array::{DType, Primitive};
use crate::kernels::element::{Element, Unaligned, with_float};
use crate::simd::{self, Isa, Routine};
use std::marker::PhantomData;

/// The zone's outputs hold gradients, and are only read.
pub struct Routing<'a> {
    pub zone: Zone<'a>,
    pub channels: usize,
    /// Where the inputs start, and where the sums of their gradients do, which are laid out alike.
    pub inputs: *const u8,
    pub sums: *mut u8,
}

/// Adds each gradient to the sum of the first tap that holds the window's maximum, or its first NaN.
///
/// # Safety
/// As for a [`Job`](super::Job), and each input must have a sum, of the float type that `dtype` computes in.
pub unsafe fn route_to_max(dtype: DType, job: &Routing) {
    let routine = with_float!(dtype, F => match job.channels % WIDTH {
        0 => simd::compile::<RouteToMax<F, WIDTH>, Routing>(),
        _ => simd::compile::<RouteToMax<F, 1>, Routing>(),
    });
    // SAFETY: as the caller promises.
    unsafe { routine(job) }
}

struct RouteToMax<P, const W: usize>(PhantomData<P>);

impl<P: Primitive, const W: usize> Routine<Routing<'_>> for RouteToMax<P, W> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&Routing { zone, channels, inputs, sums }: &Routing) {
        for (point, first) in
            zone.points.iter().flat_map(|point| (0..channels).step_by(W).map(move |first| (point, first)))
        {
            let (mut best, mut winners) = ([P::LOWEST; W], [0u32; W]);
            let first_sum = sums.wrapping_add(point.input.addr().wrapping_sub(inputs.addr()));
            // SAFETY: the job covers these channels of each tap, sum and gradient.
            unsafe {
                for (number, tap) in (0..).zip(zone.taps) {
                    let values = load::<I, P, W>(point.input.offset(tap.offset), first);
                    for lane in 0..W {
                        let holds = (values[lane] <= best[lane]) | best[lane].is_nan();
                        best[lane] = if holds { best[lane] } else { values[lane] };
                        winners[lane] = if holds { winners[lane] } else { number };
                    }
                }
                let gradients = load::<I, P, W>(point.output, first);
                for (number, tap) in (0..).zip(zone.taps) {
                    let at = first_sum.offset(tap.offset);
                    let mut sums = load::<I, P, W>(at, first);
                    for lane in 0..W {
                        sums[lane] = sums[lane].add(if winners[lane] == number { gradients[lane] } else { P::ZERO });
                    }
                    store(sums, at, first);
                }
            }
        }
    }
}

/// # Safety
/// `row` must hold `first + W` elements.
#[inline(always)]
unsafe fn load<I: Isa, P: Primitive, const W: usize>(row: *const u8, first: usize) -> [P; W] {
    // SAFETY: as the caller promises.
    P::load::<I, W>(unsafe { &*row.cast::<P>().add(first).cast() })
}

/// # Safety
/// As for [`load`].
#[inline(always)]
unsafe fn store<P: Primitive, const W: usize>(values: [P; W], row: *mut u8, first: usize) {
    // SAFETY: as the caller promises.
    unsafe { row.cast::<P>().add(first).cast::<Unaligned<_>>().write(Unaligned(values)) }
}
