//! The gradient of max pooling, with vectors along the rows of planes.
//!
//! Vectors find where each window's maximum lies. The gradients then go there one at a time, in an order that the
//! width of the vectors does not change.

use super::{Planes, Point, Tap, WIDTH, Zone, run_input_pairs, run_inputs};
use crate::array::{DType, Primitive};
use crate::kernels::Lane;
use crate::kernels::element::with_float;
use crate::simd::{self, CACHE_LINE, Isa, Routine, Vector, Vectored};
use std::marker::PhantomData;
use std::mem::{MaybeUninit, transmute_copy};

/// Outputs of a run whose maxima are found before their gradients move.
const STRETCH: usize = 4 * WIDTH;
/// Points taken together, which hides latency.
const GROUP: usize = 4;
const PREFETCH_BYTES: usize = 4096;

/// The zone's outputs hold gradients, and are only read. Each tap's offset must fit an `i32`.
pub struct RunRouting<'a> {
    pub zone: Zone<'a>,
    /// How many elements apart a run's inputs are: 1 or 2.
    pub step: usize,
    pub planes: Planes,
    /// Where the inputs start, and where the sums of their gradients do, which are laid out alike.
    pub inputs: *const u8,
    pub sums: *mut u8,
}

/// As [`route_to_max`](super::route_to_max), and with its requirements.
pub unsafe fn route_runs_to_max(dtype: DType, job: &RunRouting) {
    let routine = with_float!(dtype, F => simd::compile::<Route<F>, RunRouting>());
    // SAFETY: as the caller promises.
    unsafe { routine(job) }
}

struct Route<P>(PhantomData<P>);

impl<P: Vectored> Routine<RunRouting<'_>> for Route<P> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &RunRouting) {
        // SAFETY: as the caller promises. A run is one element, or at least a register.
        unsafe {
            match (job.zone.run, job.step) {
                _ if job.zone.taps.is_empty() => {}
                (1, _) => Self::route::<Lane<P, I>, 1>(job),
                (_, 1) => Self::route::<P::Register<I>, 1>(job),
                _ => Self::route::<P::Register<I>, 2>(job),
            }
        }
    }
}

impl<P: Primitive> Route<P> {
    #[inline(always)]
    unsafe fn route<V: Vector<P>, const STEP: usize>(&RunRouting { zone, planes, inputs, sums, .. }: &RunRouting) {
        let mut winners = [[MaybeUninit::<P>::uninit(); WIDTH + STRETCH]; GROUP];
        let mut fetched = std::ptr::null();
        for plane in 0..planes.count as isize {
            for points in zone.points.chunks(GROUP) {
                // A short group repeats its last point.
                let group: [Point; GROUP] = std::array::from_fn(|place| {
                    points[place.min(points.len() - 1)].moved(plane * planes.input_stride, plane * planes.output_stride)
                });
                for start in (0..zone.run).step_by(STRETCH) {
                    let len = STRETCH.min(zone.run - start);
                    for chunk in 0..len.div_ceil(V::LANES) {
                        let first = (start + chunk * V::LANES).min(start + len - V::LANES);
                        // SAFETY: the job covers the run. The last register reaches back over its neighbour, for which
                        // the winners have room before the stretch.
                        unsafe {
                            let found = Self::winners::<V, STEP>(group, zone.taps, first);
                            for place in 0..GROUP {
                                found[place].store(winners[place].as_mut_ptr().add(WIDTH + first - start).cast());
                            }
                        }
                    }
                    for (point, winners) in group.iter().zip(&winners).take(points.len()) {
                        let input = point.input.wrapping_add(start * STEP * size_of::<P>());
                        if V::LANES > 1 {
                            fetched = fetch_ahead(input, fetched);
                        }
                        let row = sums.wrapping_add(input.addr().wrapping_sub(inputs.addr())).cast::<P>();
                        for at in 0..len {
                            // SAFETY: the winner is a tap of this output, and each input has a sum.
                            unsafe {
                                let offset = winners.as_ptr().add(WIDTH + at).cast::<i32>().read();
                                let sum = row.add(at * STEP).byte_offset(offset as isize);
                                let gradient = point.output.cast::<P>().add(start + at).read_unaligned();
                                sum.write_unaligned(sum.read_unaligned().add(gradient));
                            }
                        }
                    }
                }
            }
        }
    }

    /// For the outputs from `first` on: the offset of the winning tap, as the first 32 bits of each lane.
    #[inline(always)]
    unsafe fn winners<V: Vector<P>, const STEP: usize>(
        group: [Point; GROUP],
        mut taps: &[Tap],
        first: usize,
    ) -> [V; GROUP] {
        let (mut best, mut winners) = ([V::splat(P::LOWEST); GROUP], [Self::label::<V>(&taps[0]); GROUP]);
        while let [tap, later @ ..] = taps {
            let gaps = later.first().filter(|next| STEP == 2 && next.offset == tap.offset + size_of::<P>() as isize);
            taps = &later[usize::from(gaps.is_some())..];
            // SAFETY: as the caller promises.
            unsafe {
                if let Some(next) = gaps {
                    for place in 0..GROUP {
                        let [own, gaps] = run_input_pairs(group[place].input.offset(tap.offset), first);
                        Self::challenge(&mut best[place], &mut winners[place], own, tap);
                        Self::challenge(&mut best[place], &mut winners[place], gaps, next);
                    }
                    continue;
                }
                for place in 0..GROUP {
                    let values = run_inputs::<P, V, STEP>(group[place].input.offset(tap.offset), first);
                    Self::challenge(&mut best[place], &mut winners[place], values, tap);
                }
            }
        }
        winners
    }

    #[inline(always)]
    fn challenge<V: Vector<P>>(best: &mut V, winner: &mut V, values: V, tap: &Tap) {
        (*best, *winner) = (best.max(values), best.if_beaten(values, Self::label(tap), *winner));
    }

    #[inline(always)]
    fn label<V: Vector<P>>(tap: &Tap) -> V {
        // SAFETY: no primitive is larger than this, and any bits are a valid one.
        V::splat(unsafe { transmute_copy::<[i32; 2], P>(&[tap.offset as i32; 2]) })
    }
}

/// Asks for the lines after `input` that come after `fetched` too. Several rows at once confuse the hardware.
#[inline(always)]
fn fetch_ahead(input: *const u8, fetched: *const u8) -> *const u8 {
    let mut line = fetched.max(input);
    while line < input.wrapping_add(PREFETCH_BYTES) {
        simd::prefetch(line);
        line = line.wrapping_add(CACHE_LINE);
    }
    line
}
