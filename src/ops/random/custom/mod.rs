//! The random ops that are called by hash.

mod distributions;
mod dropout;
mod keyed;
mod picking;
mod seed;

use crate::kernels::random::Generator;
use crate::ops::shape::prelude::*;

pub const OPS: &[&[Op]] = &[distributions::OPS, dropout::OPS, keyed::OPS, picking::OPS, seed::OPS];

const SEED: Argument = Argument::int("seed", &[Source::Int(0)]).or(0.0);

/// Calls `draw` with the call's generator, which then advances; or with one of its own, for a seed other than 0.
fn drawing(call: &Call, seed: Option<&Argument>, draw: impl FnOnce(Generator) -> Result) -> Result {
    if let Some(seed) = seed.map(|seed| call.request().int(seed)).transpose()?.filter(|&seed| seed != 0) {
        return draw(Generator::seeded(seed));
    }
    let mut generator = call.mode.randomness.get();
    draw(generator)?;
    generator.advance(call.outputs[0].len() as u64);
    call.mode.randomness.set(generator);
    Ok(())
}
