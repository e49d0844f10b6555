//! Gradients sent as signs: each marked element gives up one step of its magnitude, and keeps the rest for later.
//!
//! Elements count in c order. A form starts with four words: a count, the length, the bits of the step, and its kind.

mod bitmap;
mod threshold;

use super::custom::{Argument, Op, Operand, Request, Source};
use super::operands::floats;
use super::utilities::threshold::{HEADER_WORDS, Header};
use crate::array::{DType, DTypes, View};
use crate::engine;
use crate::error::Result;

pub const OPS: &[&[Op]] = &[bitmap::OPS, threshold::OPS];

const STEP: Argument = Argument::float("threshold", &[Source::Float(0)]);
const FORM: Operand = Operand::new("encoded", DTypes::of(&[DType::I32]));
const UPDATED: Operand = floats("updated").like_first().updates(0);

/// The step to encode input 0 with.
fn step(request: &Request) -> Result<f32> {
    let (step, len) = (request.float(&STEP)?, request.input(0).len());
    ensure!(step >= 0.0, "threshold is {step}; it must be at least 0");
    ensure!(len <= i32::MAX as usize, "x has {len} elements; a form holds at most {}", i32::MAX);
    Ok(step as f32)
}

/// The words of a form, which must be of this kind and for `len` elements.
fn read_form(form: &View, kind: i32, len: usize) -> Result<(Header, Vec<i32>)> {
    ensure!(form.len() >= HEADER_WORDS, "the form has {} words; its header alone must have {HEADER_WORDS}", form.len());
    let words = engine::to_vec::<i32>(form)?;
    ensure!(words[3] == kind, "the form is of kind {}; it must be of kind {kind}", words[3]);
    ensure!(
        usize::try_from(words[1]) == Ok(len),
        "the form is for {} elements; it must be for {len}, as x has",
        words[1]
    );
    Ok((Header::parse(&words)?, words))
}
