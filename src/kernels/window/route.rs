//! The gradient of max pooling.

use super::{Tap, WIDTH, Zone};
use crate::array::{DType, Primitive};
use crate::kernels::element::{Element, Unaligned, with_float};
use crate::simd::{self, Isa, Routine};
use std::marker::PhantomData;

const PREFETCH_BYTES: usize = 1024;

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
    unsafe fn run<I: Isa>(job: &Routing) {
        // With the usual number of taps as a constant, the loops over them unroll.
        // SAFETY: as the caller promises.
        unsafe {
            match <[Tap; 9]>::try_from(job.zone.taps) {
                Ok(taps) if W > 1 => Self::route::<I>(job, &taps),
                _ => Self::route::<I>(job, job.zone.taps),
            }
        }
    }
}

impl<P: Primitive, const W: usize> RouteToMax<P, W> {
    /// Finds each maximum first and its tap afterwards, which keeps both chains of dependent steps short.
    #[inline(always)]
    unsafe fn route<I: Isa>(&Routing { zone, channels, inputs, sums }: &Routing, taps: &[Tap]) {
        for point in zone.points {
            let first_sum = sums.wrapping_add(point.input.addr().wrapping_sub(inputs.addr()));
            for first in (0..channels).step_by(W) {
                // SAFETY: the job covers these channels of each tap, sum and gradient.
                unsafe {
                    let (mut best, mut nans) = ([P::LOWEST; W], [P::ZERO; W]);
                    for tap in taps {
                        let values = load::<I, P, W>(point.input.offset(tap.offset), first);
                        simd::prefetch(
                            point.input.offset(tap.offset).wrapping_add(first * size_of::<P>() + PREFETCH_BYTES),
                        );
                        for lane in 0..W {
                            best[lane] = if best[lane] < values[lane] { values[lane] } else { best[lane] };
                            nans[lane] = if values[lane].is_nan() { values[lane] } else { nans[lane] };
                        }
                    }
                    // No number equals a NaN, so where there is one, only it can claim the gradient.
                    for lane in 0..W {
                        best[lane] = if nans[lane].is_nan() { nans[lane] } else { best[lane] };
                    }
                    let mut unclaimed = load::<I, P, W>(point.output, first);
                    for tap in taps {
                        let at = first_sum.offset(tap.offset);
                        let (values, mut sums) =
                            (load::<I, P, W>(point.input.offset(tap.offset), first), load::<I, P, W>(at, first));
                        for lane in 0..W {
                            let claims = (values[lane] == best[lane]) | values[lane].is_nan();
                            sums[lane] = sums[lane].add(if claims { unclaimed[lane] } else { P::ZERO });
                            unclaimed[lane] = if claims { P::ZERO } else { unclaimed[lane] };
                        }
                        store(sums, at, first);
                    }
                }
                crate::kernels::end_of_chunk();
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
