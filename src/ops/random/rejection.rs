//! Sampling that takes a varying number of draws for an element. Each element gets a stream of its own.

use super::Call;
use crate::array::{Primitive, ViewMut};
use crate::engine::draw;
use crate::error::Result;
use crate::kernels::random::Generator;
use std::f64::consts::TAU;

/// The samplers accept most proposals, so this many never fail in a row.
pub const MAX_ATTEMPTS: usize = 64;

/// The SplitMix64 generator.
pub struct Stream(u64);

impl Stream {
    pub fn new(generator: Generator) -> Self {
        Self(0).branch(generator.root).branch(generator.node)
    }

    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    /// A stream unrelated to those of other keys.
    fn branch(&self, key: u64) -> Self {
        Self(Self(self.0 ^ key).bits())
    }

    /// An integer from 0 to `count - 1`. Its bias is below `count / 2^64`.
    pub fn below(&mut self, count: u64) -> u64 {
        ((u128::from(self.bits()) * u128::from(count)) >> 64) as u64
    }

    /// Strictly between 0 and 1.
    pub fn uniform(&mut self) -> f64 {
        ((self.bits() >> 12) as f64 + 0.5) * f64::EPSILON
    }

    pub fn normal(&mut self) -> f64 {
        (-2.0 * libm::log(self.uniform())).sqrt() * libm::cos(TAU * self.uniform())
    }
}

/// Fills a vector with `sample(position, stream)`, which may be asked for a few positions past the end.
pub fn sample_vector<P: Primitive>(
    generator: Generator,
    z: &ViewMut,
    sample: impl Fn(usize, &mut Stream) -> P + Sync,
) -> Result {
    const NANOS: usize = 40;
    let trunk = Stream::new(generator);
    draw::tabulate(None, z, NANOS, &|first, chunks| {
        for (position, value) in (first..).zip(chunks.as_flattened_mut()) {
            *value = sample(position, &mut trunk.branch(position as u64));
        }
    })
}

pub fn sample_each(call: &Call, sample: impl Fn(&mut Stream) -> f64 + Sync) -> Result {
    call.in_drawing_order(&[], &|_, z| sample_vector(call.generator, z, |_, stream| sample(stream)))
}
