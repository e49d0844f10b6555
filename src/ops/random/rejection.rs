//! Sampling that takes a varying number of draws for an element. Each element gets a stream of its own.

use super::Call;
use crate::engine::draw;
use crate::error::Result;
use crate::kernels::LANES;
use std::f64::consts::TAU;

/// The samplers accept most proposals, so this many never fail in a row.
pub const MAX_ATTEMPTS: usize = 64;

/// The SplitMix64 generator.
pub struct Stream(u64);

impl Stream {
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

    /// Strictly between 0 and 1.
    pub fn uniform(&mut self) -> f64 {
        ((self.bits() >> 12) as f64 + 0.5) * f64::EPSILON
    }

    pub fn normal(&mut self) -> f64 {
        (-2.0 * libm::log(self.uniform())).sqrt() * libm::cos(TAU * self.uniform())
    }
}

pub fn sample_each(call: &Call, sample: impl Fn(&mut Stream) -> f64 + Sync) -> Result {
    const NANOS: usize = 40;
    let trunk = Stream(0).branch(call.generator.root).branch(call.generator.node);
    let compute = |first: usize, chunks: &mut [[f64; LANES]]| {
        for (position, value) in (first as u64..).zip(chunks.as_flattened_mut()) {
            *value = sample(&mut trunk.branch(position));
        }
    };
    call.in_drawing_order(&[], &|_, z| draw::tabulate(None, z, NANOS, &compute))
}
