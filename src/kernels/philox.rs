//! Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), and draws of full precision from it.
//!
//! Each block of 128 bits is a function of its number alone, so any number of lanes and threads give the same draws.

use super::{LANES, Lane};
use crate::array::{Float, Primitive};
use crate::simd::{self, Isa, Routine};
use std::f64::consts::TAU;
use std::marker::PhantomData;

const ROUNDS: u64 = 10;
const MULTIPLIERS: [u64; 2] = [0xD251_1F53, 0xCD9E_8D57];
const KEY_STEPS: [u64; 2] = [0x9E37_79B9, 0xBB67_AE85];
const LOW: u64 = u32::MAX as u64;

/// A stream of blocks. A block's number is the low half of Philox's counter.
#[derive(Clone, Copy)]
pub struct Philox {
    pub key: u64,
    /// The high half.
    pub stream: u64,
}

impl Philox {
    /// Words sit in 64-bit lanes, where vectors multiply them, and their high halves are ignored.
    #[inline(always)]
    fn block(self, number: u64) -> [u32; 4] {
        let (mut words, mut keys) =
            ([number, number >> 32, self.stream, self.stream >> 32], [self.key, self.key >> 32]);
        for _ in 0..ROUNDS {
            let (first, second) = ((words[0] & LOW) * MULTIPLIERS[0], (words[2] & LOW) * MULTIPLIERS[1]);
            words = [second >> 32 ^ words[1] ^ keys[0], second, first >> 32 ^ words[3] ^ keys[1], first];
            keys = [keys[0].wrapping_add(KEY_STEPS[0]), keys[1].wrapping_add(KEY_STEPS[1])];
        }
        [words[0] as u32, words[1] as u32, words[2] as u32, words[3] as u32]
    }

    /// Writes the draws from position `first` onwards, which is a multiple of [`LANES`].
    pub fn fill<D: Distribution<P, N>, P: Primitive, const N: usize>(self, first: usize, chunks: &mut [[P; LANES]]) {
        let job = Fill { philox: self, first: (first / N) as u64, draws: chunks.as_flattened_mut().as_chunks_mut().0 };
        // SAFETY: the chunks are borrowed for the call.
        unsafe { simd::compile::<PhantomData<D>, Fill<P, N>>()(&job) }
    }

    /// Replaces each number by an even draw from 0 to it, by Lemire's multiplication and rejection.
    pub fn fill_up_to(self, first: usize, chunks: &mut [[u64; LANES]]) {
        let mut words = [[0; LANES]; 8];
        for (first, chunks) in (first..).step_by(words.len() * LANES).zip(chunks.chunks_mut(words.len())) {
            self.fill::<Bits, _, _>(first, &mut words[..chunks.len()]);
            for ((position, largest), &word) in (first..).zip(chunks.as_flattened_mut()).zip(words.as_flattened()) {
                *largest = largest.checked_add(1).map_or(word, |count| self.below(count, word, position as u64));
            }
        }
    }

    #[inline]
    fn below(self, count: u64, word: u64, position: u64) -> u64 {
        let (mut product, mut number) = (u128::from(word) * u128::from(count), position);
        while (product as u64) < count && (product as u64) < count.wrapping_neg() % count {
            // No array is long enough to reach these blocks.
            number = number.wrapping_add(1 << 56);
            let [low, high, ..] = self.block(number);
            product = u128::from(join(low, high)) * u128::from(count);
        }
        (product >> 64) as u64
    }
}

/// Makes `N` draws of one block.
pub trait Distribution<P, const N: usize> {
    fn draws<I: Isa>(block: [u32; 4]) -> [P; N];
}

struct Bits;
/// From 0 to below 1, with as many random bits as the type holds.
pub struct Uniform;
/// By Box and Muller's transform.
pub struct Normal;

#[inline(always)]
fn join(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// The top `bits` of a word, as a fraction. Only signed 32-bit integers convert in every set's vectors.
#[inline(always)]
fn fraction<F: Float>(word: u32, bits: u32) -> F {
    ((word >> (32 - bits)) as i32).convert::<F>().mul(F::from_f64(1.0 / (1u64 << bits) as f64))
}

/// The top 27 bits of `high`, followed by the top 26 of `low`.
#[inline(always)]
fn long_fraction(low: u32, high: u32) -> f64 {
    fraction::<f64>(high, 27) + fraction::<f64>(low, 26) / f64::from(1 << 27)
}

/// `tail` is above 0 and at most 1.
#[inline(always)]
fn box_muller<F: Float, I: Isa>(tail: F, turn: F) -> [F; 2] {
    let (radius, angle) = ((Lane::<F, I>::new(tail).ln() * -2.0).sqrt(), Lane::new(turn) * TAU);
    [(radius * angle.cos()).0, (radius * angle.sin()).0]
}

impl Distribution<u64, 2> for Bits {
    #[inline(always)]
    fn draws<I: Isa>([a, b, c, d]: [u32; 4]) -> [u64; 2] {
        [join(a, b), join(c, d)]
    }
}

impl Distribution<f32, 4> for Uniform {
    #[inline(always)]
    fn draws<I: Isa>([a, b, c, d]: [u32; 4]) -> [f32; 4] {
        [fraction(a, 24), fraction(b, 24), fraction(c, 24), fraction(d, 24)]
    }
}

impl Distribution<f64, 2> for Uniform {
    #[inline(always)]
    fn draws<I: Isa>([a, b, c, d]: [u32; 4]) -> [f64; 2] {
        [long_fraction(a, b), long_fraction(c, d)]
    }
}

impl Distribution<f32, 4> for Normal {
    /// Small fractions keep 31 bits, which carries the tails out to 6.6 deviations.
    #[inline(always)]
    fn draws<I: Isa>([a, b, c, d]: [u32; 4]) -> [f32; 4] {
        const HALF_STEP: f32 = 1.0 / (1u64 << 32) as f32;
        let [first, second] = box_muller::<f32, I>(fraction::<f32>(a, 31) + HALF_STEP, fraction(b, 24));
        let [third, fourth] = box_muller::<f32, I>(fraction::<f32>(c, 31) + HALF_STEP, fraction(d, 24));
        [first, second, third, fourth]
    }
}

impl Distribution<f64, 2> for Normal {
    #[inline(always)]
    fn draws<I: Isa>([a, b, c, d]: [u32; 4]) -> [f64; 2] {
        box_muller::<f64, I>(1.0 - long_fraction(a, b), long_fraction(c, d))
    }
}

/// The draws must be valid to write.
struct Fill<P, const N: usize> {
    philox: Philox,
    first: u64,
    draws: *mut [[P; N]],
}

impl<D: Distribution<P, N>, P, const N: usize> Routine<Fill<P, N>> for PhantomData<D> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&Fill { philox, first, draws }: &Fill<P, N>) {
        // SAFETY: as the job promises.
        for (index, draws) in unsafe { &mut *draws }.iter_mut().enumerate() {
            *draws = D::draws::<I>(philox.block(first.wrapping_add(index as u64)));
        }
    }
}
