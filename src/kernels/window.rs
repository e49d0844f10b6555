//! Loops over sliding windows that treat each channel alone. Vectors go along the channels.
//!
//! Padding is never read: a job lists only the taps that lie in the image.

use super::element::{Element, Unaligned, with_float, with_primitive};
use super::{Lane, Rows, select};
use crate::array::{DType, Primitive};
use crate::simd::{self, Isa, Routine};
use std::marker::PhantomData;

/// Channels taken at a time. A job with fewer takes them singly.
pub const CHANNELS: usize = 16;

/// One position of the window.
#[derive(Clone, Copy)]
pub struct Point {
    /// The channels under its first tap.
    pub input: *const u8,
    pub output: *mut u8,
}

/// One element of the window.
#[derive(Clone, Copy)]
pub struct Tap {
    /// Bytes from a point's first tap.
    pub offset: isize,
    /// Its place in the whole window, in c order.
    pub index: usize,
}

/// Points whose windows have the same taps within the image. There may be no such tap.
#[derive(Clone, Copy)]
pub struct Zone<'a> {
    pub points: &'a [Point],
    pub taps: &'a [Tap],
}

/// Every tap and output of the zone must have `channels` contiguous elements, and no output may overlap an input.
pub struct Job<'a> {
    pub zone: Zone<'a>,
    pub channels: usize,
    /// For a weighted sum: a row for the bias, and then one for each tap of the whole window.
    pub weights: Rows,
    /// For a mean.
    pub divisor: f64,
}

#[derive(Clone, Copy)]
pub struct Channelwise {
    pub dtype: DType,
    pub run: unsafe fn(&Job),
}

impl Channelwise {
    pub fn max(dtype: DType) -> Self {
        with_primitive!(dtype, P => Self::of::<Max, P>())
    }

    pub fn mean(dtype: DType) -> Self {
        with_float!(dtype, F => Self::of::<Mean, F>())
    }

    pub fn weighted_sum(dtype: DType) -> Self {
        with_float!(dtype, F => Self::of::<WeightedSum, F>())
    }

    fn of<C: Combiner, P: Primitive>() -> Self {
        unsafe fn run<C: Combiner, P: Primitive>(job: &Job) {
            let routine = match job.channels {
                CHANNELS.. => simd::compile::<Slide<C, P, CHANNELS>, Job>(),
                _ => simd::compile::<Slide<C, P, 1>, Job>(),
            };
            // SAFETY: the caller's promise is passed on.
            unsafe { routine(job) }
        }
        Self { dtype: P::DTYPE, run: run::<C, P> }
    }
}

trait Combiner: 'static {
    const WEIGHTED: bool = false;

    fn start<P: Primitive>(bias: P) -> P {
        bias
    }

    fn step<P: Primitive, I: Isa>(total: Lane<P, I>, value: Lane<P, I>, weight: Lane<P, I>) -> Lane<P, I>;

    fn finish<P: Primitive>(total: P, _divisor: P) -> P {
        total
    }
}

struct Max;

impl Combiner for Max {
    fn start<P: Primitive>(_: P) -> P {
        P::LOWEST
    }

    #[inline(always)]
    fn step<P: Primitive, I: Isa>(best: Lane<P, I>, value: Lane<P, I>, _: Lane<P, I>) -> Lane<P, I> {
        // Two instructions, where `max` takes four.
        select(best.is_nan(), best, std::hint::select_unpredictable(best > value, best, value))
    }
}

struct Mean;

impl Combiner for Mean {
    #[inline(always)]
    fn step<P: Primitive, I: Isa>(sum: Lane<P, I>, value: Lane<P, I>, _: Lane<P, I>) -> Lane<P, I> {
        sum + value
    }

    fn finish<P: Primitive>(sum: P, divisor: P) -> P {
        sum.div(divisor)
    }
}

struct WeightedSum;

impl Combiner for WeightedSum {
    const WEIGHTED: bool = true;

    #[inline(always)]
    fn step<P: Primitive, I: Isa>(sum: Lane<P, I>, value: Lane<P, I>, weight: Lane<P, I>) -> Lane<P, I> {
        value.mul_add(weight, sum)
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

/// Takes `W` channels at a time.
struct Slide<C, P, const W: usize>(PhantomData<(C, P)>);

impl<C: Combiner, P: Primitive, const W: usize> Slide<C, P, W> {
    /// Takes `N` points at a time, which hides latency and shares the loads of weights.
    #[inline(always)]
    unsafe fn in_groups<I: Isa, const N: usize>(job: &Job) {
        let points = job.zone.points;
        let (groups, rest) = points.as_chunks::<N>();
        // SAFETY: these are the job's points. Computing one twice is harmless.
        unsafe {
            for group in groups.iter().chain(points.last_chunk().filter(|_| rest.len() > N / 2)) {
                Self::combine::<I, N>(job, group);
            }
            for point in rest.iter().filter(|_| groups.is_empty() || rest.len() <= N / 2) {
                Self::combine::<I, 1>(job, std::array::from_ref(point));
            }
        }
    }

    #[inline(always)]
    unsafe fn combine<I: Isa, const N: usize>(job: &Job, points: &[Point; N]) {
        let (Job { zone, channels, weights, divisor }, points) = (job, *points);
        // The last chunk reaches back over its neighbour.
        for first in (0..*channels).step_by(W).map(|first| first.min(channels - W)) {
            // SAFETY: the job covers these channels of each tap, output and row of weights.
            unsafe {
                let weights = |row| if C::WEIGHTED { load::<I, P, W>(weights.row(row), first) } else { [P::ZERO; W] };
                let mut totals = [weights(0).map(C::start); N];
                for tap in zone.taps {
                    let weights = weights(1 + tap.index);
                    for point in 0..N {
                        let values = load::<I, P, W>(points[point].input.offset(tap.offset), first);
                        for lane in 0..W {
                            let total = &mut totals[point][lane];
                            *total =
                                C::step::<P, I>(Lane::new(*total), Lane::new(values[lane]), Lane::new(weights[lane])).0;
                        }
                    }
                }
                for point in 0..N {
                    store(
                        totals[point].map(|total| C::finish(total, P::from_f64(*divisor))),
                        points[point].output,
                        first,
                    );
                }
            }
        }
    }
}

impl<C: Combiner, P: Primitive, const W: usize> Routine<Job<'_>> for Slide<C, P, W> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Job) {
        // SAFETY: the caller's promise is passed on.
        unsafe { if I::REGISTERS >= 32 { Self::in_groups::<I, 8>(job) } else { Self::in_groups::<I, 4>(job) } }
    }
}

/// The zone's outputs hold gradients, and are only read.
pub struct Routing<'a> {
    pub zone: Zone<'a>,
    pub channels: usize,
    /// Bytes from an input to the sum of its gradients.
    pub to_sums: isize,
}

/// Adds each gradient to the sum of the first tap that holds the window's maximum, or its first NaN.
///
/// # Safety
/// As for a [`Job`], and each input must have a sum, of the float type that `dtype` computes in.
pub unsafe fn route_to_max(dtype: DType, job: &Routing) {
    let routine = with_float!(dtype, F => match job.channels % CHANNELS {
        0 => simd::compile::<RouteToMax<F, CHANNELS>, Routing>(),
        _ => simd::compile::<RouteToMax<F, 1>, Routing>(),
    });
    // SAFETY: as the caller promises.
    unsafe { routine(job) }
}

struct RouteToMax<P, const W: usize>(PhantomData<P>);

impl<P: Primitive, const W: usize> Routine<Routing<'_>> for RouteToMax<P, W> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&Routing { zone, channels, to_sums }: &Routing) {
        for (point, first) in
            zone.points.iter().flat_map(|point| (0..channels).step_by(W).map(move |first| (point, first)))
        {
            let (mut best, mut winners) = ([P::LOWEST; W], [0u32; W]);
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
                    let at = point.input.offset(tap.offset + to_sums).cast_mut();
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
