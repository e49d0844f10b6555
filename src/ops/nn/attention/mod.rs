//! Dot-product attention. libnd4j's sequences have the features before time, which strides alone put right.

pub mod multi_head;
pub mod plain;

use crate::array::{Dims, View};
use crate::engine::{Attention, Workspace};
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::ops::checks::check_shape;
use crate::ops::custom::{Argument, Call, Operand, Request, Source};
use crate::ops::mapping::apply;
use crate::ops::operands::values;

const SCALED: Argument = Argument::flag("scaled", &[Source::Int(0)]).or(1.0);
const RETURN_WEIGHTS: Argument = Argument::flag("return_weights", &[Source::Int(1)]);
const MASK: Operand = values("mask").optional();

formulas! {
    // Finite, so that a sequence with every key masked still has weights.
    PENALTY: reals = |mask| (mask - 1.0) * 1e9;
}

/// Checks the mask, if there is an input at its place.
fn check_mask(request: &Request, place: usize) -> Result {
    if place >= request.input_count() {
        return Ok(());
    }
    let keys = request.input(1).dims();
    check_shape("mask", request.input(place), &[keys[0], keys[keys.len() - 1]])
}

/// The attention that a call asks for, given operands with their features last and the place of its mask.
fn attention<'a>(work: &'a Workspace, operands: [View<'a>; 3], call: &Call, mask: usize) -> Result<Attention<'a>> {
    let [queries, keys, values] = operands;
    let rank = keys.rank();
    let penalties = |mask: &View| {
        let mut dims = Dims::from_elem(1, rank);
        (dims[0], dims[rank - 1]) = (mask.dims()[0], mask.dims()[1]);
        let penalties = work.blank(&dims)?;
        apply(PENALTY, &[], &[&mask.with_unit_axes(&dims)], &[&penalties]).map(|()| penalties.as_input().clone())
    };
    let features = if call.request().flag(&SCALED)? { keys.dims()[rank - 1].max(1) } else { 1 };
    let (mask, scale) = (call.inputs.get(mask).map(penalties).transpose()?, (features as f64).sqrt().recip());
    Ok(Attention { queries, keys, values, mask, scale, dtype: work.dtype })
}
