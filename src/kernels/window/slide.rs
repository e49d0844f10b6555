//! The maximum, mean and weighted sum of each window.
//!
//! An output takes its taps in order, whichever way the vectors lie, so the layout does not change its bits.

use super::{Point, Tap, WIDTH, Zone, run_input_pairs, run_inputs};
use crate::array::{DType, Primitive};
use crate::kernels::element::{with_float, with_primitive};
use crate::kernels::{Lane, Rows};
use crate::simd::{self, Isa, Routine, Vector, Vectored};
use std::marker::PhantomData;

/// What lies next to a point's element in a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lanes {
    /// This many contiguous channels.
    Channels(usize),
    /// The rest of the zone's run, whose inputs are 1 or 2 elements apart.
    Run { step: usize },
}

/// Repeats of a zone, each with the next column of weights. Strides are in bytes.
#[derive(Clone, Copy)]
pub struct Planes {
    pub count: usize,
    pub input_stride: isize,
    pub output_stride: isize,
}

impl Planes {
    pub const ONE: Self = Self { count: 1, input_stride: 0, output_stride: 0 };
}

/// In each plane, every tap and output of the zone must have the lanes, and no output may overlap an input.
pub struct Job<'a> {
    pub zone: Zone<'a>,
    pub lanes: Lanes,
    pub planes: Planes,
    /// For a weighted sum: a row for the bias, and then one for each tap of the whole window.
    pub weights: Rows,
    /// For a mean.
    pub divisor: f64,
    /// How many bytes ahead to ask for operands, if they may not be in the cache.
    pub prefetch: usize,
}

impl Job<'_> {
    #[inline(always)]
    fn len(&self) -> usize {
        if let Lanes::Channels(count) = self.lanes { count } else { self.zone.run }
    }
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

    fn of<C: Combiner, P: Vectored>() -> Self {
        unsafe fn run<C: Combiner, P: Vectored>(job: &Job) {
            let routine = match job.lanes {
                // A short run is one element, and so one channel.
                _ if job.len() < WIDTH => simd::compile::<Singly<C, P>, Job>(),
                Lanes::Channels(_) => simd::compile::<InVectors<C, P, CHANNELS>, Job>(),
                Lanes::Run { step: 1 } => simd::compile::<InVectors<C, P, 1>, Job>(),
                Lanes::Run { .. } => simd::compile::<InVectors<C, P, 2>, Job>(),
            };
            // SAFETY: the caller's promise is passed on.
            unsafe { routine(job) }
        }
        Self { dtype: P::DTYPE, run: run::<C, P> }
    }
}

trait Combiner: 'static {
    const WEIGHTED: bool = false;
    const PICKS: bool = false;
    const DIVIDES: bool = false;

    fn step<P: Primitive, V: Vector<P>>(total: V, value: V, weight: V) -> V;
}

macro_rules! combiners {
    ($($name:ident is $trait:ident = |$total:ident, $value:ident, $weight:pat_param| $step:expr;)+) => {$(
        struct $name;

        impl Combiner for $name {
            const $trait: bool = true;

            #[inline(always)]
            fn step<P: Primitive, V: Vector<P>>($total: V, $value: V, $weight: V) -> V {
                $step
            }
        }
    )+};
}

combiners! {
    Max is PICKS = |best, value, _| best.max(value);
    Mean is DIVIDES = |sum, value, _| sum.add(value);
    WeightedSum is WEIGHTED = |sum, value, weight| value.mul_add(weight, sum);
}

/// In place of a run's step: the lanes are channels.
const CHANNELS: usize = 0;
/// Points taken together, which hides latency and shares loads.
const GROUP: usize = 6;

struct InVectors<C, P, const STEP: usize>(PhantomData<(C, P)>);

impl<C: Combiner, P: Vectored, const STEP: usize> Routine<Job<'_>> for InVectors<C, P, STEP> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Job) {
        // SAFETY: the caller's promise is passed on, and the job has at least a register of lanes.
        unsafe { Plane::<C, P, P::Register<I>, STEP>::slide_all(job) }
    }
}

struct Singly<C, P>(PhantomData<(C, P)>);

impl<C: Combiner, P: Primitive> Routine<Job<'_>> for Singly<C, P> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Job) {
        // SAFETY: the caller's promise is passed on.
        unsafe { Plane::<C, P, Lane<P, I>, CHANNELS>::slide_all(job) }
    }
}

/// The distance between rows, if all the taps come as three evenly spaced rows of `COLS`, with none left out.
fn pitch_of<const COLS: usize>(taps: &[Tap]) -> Option<isize> {
    let pitch = taps.get(COLS)?.offset;
    let is_even = |rows: &[Tap]| {
        rows[3 * COLS - 1].index - rows[0].index == 3 * COLS - 1
            && rows.iter().zip(&rows[COLS..]).all(|(tap, below)| below.offset == tap.offset + pitch)
    };
    (taps.len().is_multiple_of(3 * COLS) && taps.chunks(3 * COLS).all(is_even)).then_some(pitch)
}

/// One plane of a job. Its methods require what the job does, of the points, taps and lanes that they are given.
///
/// It holds copies of the job's fields, which the compiler must otherwise load again after every store.
struct Plane<'a, C, P, V, const STEP: usize> {
    taps: &'a [Tap],
    len: usize,
    weights: Rows,
    divisor: V,
    prefetch: usize,
    last_tap: isize,
    types: PhantomData<(C, P)>,
}

#[expect(clippy::needless_range_loop, reason = "constant indices let the arrays live in registers")]
impl<C: Combiner, P: Primitive, V: Vector<P>, const STEP: usize> Plane<'_, C, P, V, STEP> {
    #[inline(always)]
    unsafe fn slide_all(job: &Job) {
        let &Job { zone: Zone { points, taps, .. }, planes, weights, prefetch, .. } = job;
        let (groups, rest) = points.as_chunks::<GROUP>();
        // Computing a point twice is harmless.
        let last_group = points.last_chunk().filter(|_| rest.len() > 2);
        let pitch = match STEP {
            CHANNELS if V::LANES > 1 => pitch_of::<1>(taps),
            1 => pitch_of::<3>(taps),
            _ => None,
        };
        let (len, divisor) = (job.len(), V::splat(P::from_f64(job.divisor)));
        let last_tap = taps.last().map_or(0, |tap| tap.offset);
        for index in 0..planes.count {
            let weights = Rows::new(weights.start.wrapping_add(index * size_of::<P>()), weights.stride);
            let plane = Plane::<C, P, V, STEP> { taps, len, weights, divisor, prefetch, last_tap, types: PhantomData };
            let moved =
                |point: Point| point.moved(index as isize * planes.input_stride, index as isize * planes.output_stride);
            // SAFETY: these are the job's points.
            unsafe {
                for group in groups.iter().chain(last_group) {
                    match pitch.and_then(|pitch| Some((pitch, output_pitch(group, pitch)?))) {
                        Some(pitches) if STEP == CHANNELS => plane.slide_evenly::<1>(moved(group[0]), pitches),
                        Some(pitches) => plane.slide_evenly::<3>(moved(group[0]), pitches),
                        None => plane.slide(group.map(moved)),
                    }
                }
                for &point in rest.iter().filter(|_| last_group.is_none()) {
                    plane.slide([moved(point)]);
                }
            }
        }
    }

    /// Where each chunk of lanes starts. The last reaches back over its neighbour.
    #[inline(always)]
    fn chunks(&self) -> impl Iterator<Item = usize> {
        let len = self.len;
        (0..len.div_ceil(V::LANES)).map(move |chunk| (chunk * V::LANES).min(len - V::LANES))
    }

    #[inline(always)]
    unsafe fn slide<const N: usize>(&self, points: [Point; N]) {
        for first in self.chunks() {
            // SAFETY: as the caller promises.
            unsafe {
                let mut totals = [self.start(first); N];
                let mut taps = self.taps;
                while let [tap, later @ ..] = taps {
                    let weights = self.weights(1 + tap.index, first);
                    taps = later;
                    // In a run with gaps, the next tap's inputs may be the gaps.
                    if let (2, [next, later @ ..]) = (STEP, taps)
                        && next.offset == tap.offset + size_of::<P>() as isize
                    {
                        let next_weights = self.weights(1 + next.index, first);
                        taps = later;
                        for point in 0..N {
                            let [own, gaps] = run_input_pairs::<P, V>(points[point].input.offset(tap.offset), first);
                            totals[point] = C::step(C::step(totals[point], own, weights), gaps, next_weights);
                        }
                        continue;
                    }
                    for point in 0..N {
                        let values = run_inputs::<P, V, STEP>(points[point].input.offset(tap.offset), first);
                        totals[point] = C::step(totals[point], values, weights);
                    }
                }
                for point in 0..N {
                    self.finish(totals[point], points[point], first);
                }
            }
        }
    }

    /// As [`Self::slide`] for a group whose inputs are as far apart as its rows of taps, and so are loaded once.
    #[inline(always)]
    unsafe fn slide_evenly<const COLS: usize>(&self, leader: Point, (pitch, output_pitch): (isize, isize)) {
        for first in self.chunks() {
            // SAFETY: as the caller promises. Each input is under some point's tap.
            unsafe {
                let mut totals = [self.start(first); GROUP];
                for [taps, ..] in self.taps.as_chunks::<COLS>().0.as_chunks::<3>().0 {
                    let mut weights = [[V::splat(P::ZERO); COLS]; 3];
                    for tap in 0..3 * COLS {
                        weights[tap / COLS][tap % COLS] = self.weights(1 + taps[0].index + tap, first);
                    }
                    for step in 0..GROUP + 2 {
                        for col in 0..COLS {
                            let values = run_inputs::<P, V, STEP>(
                                leader.input.offset(step as isize * pitch + taps[col].offset),
                                first,
                            );
                            for row in 0..3 {
                                if let Some(total) = totals.get_mut(step.wrapping_sub(row)) {
                                    *total = C::step(*total, values, weights[row][col]);
                                }
                            }
                        }
                    }
                }
                for point in 0..GROUP {
                    self.finish(
                        totals[point],
                        leader.moved(point as isize * pitch, point as isize * output_pitch),
                        first,
                    );
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn start(&self, first: usize) -> V {
        // SAFETY: as the caller promises.
        if C::PICKS { V::splat(P::LOWEST) } else { unsafe { self.weights(0, first) } }
    }

    /// Stores a result, and asks for what a later point will read first and write.
    #[inline(always)]
    unsafe fn finish(&self, total: V, point: Point, first: usize) {
        let output = point.output.cast::<P>().wrapping_add(first);
        if V::LANES > 1 && STEP < 2 && self.prefetch > 0 {
            simd::prefetch(
                point.input.wrapping_offset(self.last_tap).wrapping_add(first * size_of::<P>() + self.prefetch),
            );
            simd::prefetch(output.wrapping_byte_add(self.prefetch));
        }
        // SAFETY: as the caller promises.
        unsafe { if C::DIVIDES { total.div(self.divisor) } else { total }.store(output) }
    }

    #[inline(always)]
    unsafe fn weights(&self, row: usize, first: usize) -> V {
        let weights = self.weights.row(row).cast::<P>();
        // SAFETY: as the caller promises.
        unsafe {
            match (C::WEIGHTED, STEP) {
                (false, _) => V::splat(P::ZERO),
                (true, CHANNELS) => V::load(weights.add(first)),
                (true, _) => V::splat(weights.read()),
            }
        }
    }
}

/// The distance between a group's outputs, if that is even and its inputs are `pitch` apart.
#[inline(always)]
fn output_pitch(group: &[Point; GROUP], pitch: isize) -> Option<isize> {
    let output_pitch = group[1].output.addr().wrapping_sub(group[0].output.addr()) as isize;
    let follows = |pair: &[Point]| pair[1] == pair[0].moved(pitch, output_pitch);
    group.windows(2).all(follows).then_some(output_pitch)
}
