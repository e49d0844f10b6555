//! libnd4j's generator. A draw is a function of the state and its position alone, so positions can be
//! taken in any order, by any number of lanes and threads.

use super::LANES;
use super::element::{Element, bf16, f16, map_lanes, with_types};
use crate::array::{DType, Primitive};
use crate::simd::{self, Isa, Routine};
use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::time::SystemTime;

#[derive(Clone, Copy)]
pub struct Generator {
    pub root: u64,
    pub node: u64,
}

impl Generator {
    /// As in libnd4j, a zero root becomes the time in milliseconds, and a zero node a fixed value.
    pub fn new(root: u64, node: u64) -> Self {
        let now = || SystemTime::UNIX_EPOCH.elapsed().map_or(1, |time| time.as_millis() as u64);
        Self { root: if root == 0 { now() } else { root }, node: if node == 0 { 1298567341 } else { node } }
    }

    /// The state that ND4J gives a seed.
    pub fn seeded(seed: i64) -> Self {
        Self::new(seed as u64, seed as u64 ^ 0xFFFF_FFFF_DEAD_BEEF)
    }

    /// libnd4j mixes 64-bit words and keeps the low half. No step carries downwards, so 32-bit lanes give the
    /// same bits, and the stream repeats after 2^32 positions.
    #[inline(always)]
    pub fn bits(self, position: u32) -> u32 {
        let (root, node, count) = (self.root as u32, self.node as u32, position.wrapping_add(2));
        let first = root | count.wrapping_mul(node.wrapping_add(24243287));
        let second = node ^ count.wrapping_mul(first.wrapping_add(723829));
        (first ^ second).wrapping_mul(0x9E37_79BB).rotate_left(5).wrapping_mul(5)
    }

    pub fn wide_bits(self, position: u64) -> u64 {
        u64::from(self.bits(position as u32)) << 32 | u64::from(self.bits((position >> 32) as u32))
    }

    /// A multiple of 2^-23 in [0, 1).
    #[inline(always)]
    pub fn uniform(self, position: u32) -> f32 {
        f32::from_bits(1f32.to_bits() | self.bits(position) >> 9) - 1.0
    }

    /// Moves on to a new stream, after `draws` were taken from this one.
    pub fn advance(&mut self, draws: u64) {
        let low = self.node as u32;
        let mixed = (self.node >> 32) as u32 ^ low;
        let (high, low) = (mixed.rotate_left(13), low.rotate_left(26) ^ mixed ^ mixed << 9);
        self.node = (u64::from(high) << 32 | u64::from(low)) ^ draws ^ 0xDEAD_BEEF;
    }

    /// The uniforms at these positions, rounded to `S`.
    #[inline(always)]
    fn chunk<S: Element, I: Isa>(self, positions: [u32; LANES]) -> [S::Compute; LANES] {
        let mut draws = [Primitive::ZERO; LANES];
        for lane in 0..LANES {
            draws[lane] = self.uniform(positions[lane]).convert();
        }
        S::widen::<I, LANES>(S::narrow::<I, LANES>(draws))
    }
}

/// The generator that a custom op draws from: one that its caller lends, or by default the calling thread's own, which
/// starts from the system's entropy.
#[derive(Clone, Copy, Default)]
pub struct Randomness(Option<NonNull<Generator>>);

// SAFETY: as promised to `lent`.
unsafe impl Sync for Randomness {}

impl Randomness {
    /// # Safety
    /// For as long as the result is used, the generator must live, and only one thread at a time may touch it.
    pub unsafe fn lent(generator: *mut Generator) -> Self {
        Self(NonNull::new(generator))
    }

    pub fn get(self) -> Generator {
        // SAFETY: as promised to `lent`.
        self.0.map_or_else(|| OWN.get(), |lent| unsafe { lent.read() })
    }

    pub fn set(self, generator: Generator) {
        // SAFETY: as promised to `lent`.
        self.0.map_or_else(|| OWN.set(generator), |lent| unsafe { lent.write(generator) })
    }
}

thread_local! {
    static OWN: Cell<Generator> = Cell::new(Generator::seeded(RandomState::new().hash_one(()) as i64));
}

#[inline(always)]
fn counting_from(first: u32) -> [u32; LANES] {
    std::array::from_fn(|lane| first.wrapping_add(lane as u32))
}

/// A generator's uniform draws, from one position onwards.
#[derive(Clone, Copy)]
pub struct Uniforms {
    pub generator: Generator,
    pub first: usize,
    /// The float dtype that draws are rounded to. In a half type, one may reach 1.
    pub precision: DType,
}

impl Uniforms {
    /// The dtype that [`Self::write`] writes.
    pub fn dtype(&self) -> DType {
        self.precision.promote(DType::F32)
    }

    /// Writes `len` draws, after skipping some, and then more to fill a chunk.
    ///
    /// # Safety
    /// `to` must be aligned, and have room for the whole chunks.
    #[inline]
    pub unsafe fn write(&self, skipped: usize, len: usize, to: *mut u8) {
        let routine = with_types!(self.precision, S => simd::compile::<Fill<S>, Filling>();
            F16: f16, BF16: bf16, F32: f32, F64: f64);
        let first = (self.first + skipped) as u32;
        // SAFETY: as the caller promises.
        unsafe { routine(&Filling { generator: self.generator, first, chunks: len.div_ceil(LANES), to }) }
    }
}

/// As [`Uniforms::write`] requires.
struct Filling {
    generator: Generator,
    first: u32,
    chunks: usize,
    to: *mut u8,
}

struct Fill<S>(PhantomData<S>);

impl<S: Element> Routine<Filling> for Fill<S> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&Filling { generator, first, chunks, to }: &Filling) {
        let mut positions = counting_from(first);
        for chunk in 0..chunks {
            // SAFETY: there is room for this chunk.
            unsafe { to.cast::<[S::Compute; LANES]>().add(chunk).write(generator.chunk::<S, I>(positions)) };
            positions = map_lanes(positions, 0, |position| position.wrapping_add(LANES as u32));
        }
    }
}

/// libnd4j's binomial draws. Trial `t` of element `i`, both counted from 1, takes the uniform at `i·t`.
pub struct Trials<'a, S: Element> {
    pub generator: Generator,
    pub count: usize,
    /// The chance of success in each trial. Without it, each element has its own.
    pub chances: Option<&'a [S::Compute]>,
}

impl<S: Element> Trials<'_, S> {
    /// Replaces the chances of the elements from `first` onwards by their numbers of successes.
    pub fn count_successes(&self, first: usize, chunks: &mut [[S::Compute; LANES]]) {
        let routine = simd::compile::<Self, Counting<S>>();
        for (first, chunk) in (first..).step_by(LANES).zip(chunks) {
            // SAFETY: the chunk is borrowed for the call.
            unsafe { routine(&Counting { trials: self, first: first as u32, chunk }) }
        }
    }
}

/// The chunk must be valid to read and write.
struct Counting<'a, S: Element> {
    trials: &'a Trials<'a, S>,
    first: u32,
    chunk: *mut [S::Compute; LANES],
}

impl<S: Element> Routine<Counting<'_, S>> for Trials<'_, S> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&Counting { trials, first, chunk }: &Counting<S>) {
        // SAFETY: as the job promises.
        let chunk = unsafe { &mut *chunk };
        let steps = counting_from(first.wrapping_add(1));
        let (mut positions, mut successes) = (steps, [0i32; LANES]);
        for trial in 0..trials.count {
            let draws = trials.generator.chunk::<S, I>(positions);
            let chances = trials.chances.map_or(*chunk, |chances| [chances[trial]; LANES]);
            for lane in 0..LANES {
                successes[lane] += i32::from(draws[lane] < chances[lane]);
                positions[lane] = positions[lane].wrapping_add(steps[lane]);
            }
        }
        *chunk = map_lanes(successes, Primitive::ZERO, Primitive::convert);
    }
}
