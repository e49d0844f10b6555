//! Normalisations: of each example, of each channel over a batch, and among neighbouring channels.

pub mod batch;
pub mod layer;
pub mod local;
mod scores;
pub mod standardise;

use crate::error::Result;
use crate::ops::custom::{Argument, Request, Source};

/// What is added to a variance.
const EPSILON: Argument = Argument::float("epsilon", &[Source::Float(0)]);

fn epsilon(request: &Request, argument: &Argument) -> Result<f64> {
    let epsilon = request.float(argument)?;
    ensure!(epsilon >= 0.0, "epsilon is {epsilon}; it must be 0 or more");
    Ok(epsilon)
}
