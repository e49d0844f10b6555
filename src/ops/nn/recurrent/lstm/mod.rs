//! Long short-term memory: one core, and libnd4j's three ways to call it.

pub mod block;
mod core;
pub mod layer;
pub mod projected;
mod settings;

use super::parts;
use crate::array::{View, ViewMut};
use crate::engine::Workspace;
use crate::error::Result;
use crate::ops::custom::{Argument, Request, Source};
use crate::ops::elementwise::arithmetic::AFFINE;
use crate::ops::mapping::apply;
use crate::ops::views::vector;
use core::GateOrder;

const PEEPHOLE: Argument = Argument::flag("peephole", &[Source::Int(0)]);

/// The bound on a magnitude, which is infinite unless the argument is positive.
fn bound(request: &Request, argument: &Argument) -> Result<f64> {
    Ok(Some(request.float(argument)?).filter(|&bound| bound > 0.0).unwrap_or(f64::INFINITY))
}

/// The bias, with a constant added for the forget gate.
fn with_forget_bias<'a>(work: &'a Workspace, bias: &View, order: GateOrder, constant: f64) -> Result<View<'a>> {
    let bias: ViewMut = work.copy_of(&vector(bias))?;
    let [_, forget, ..] = order.split(&bias);
    apply(AFFINE, &[1.0, constant], &[forget.as_input()], &[&forget])?;
    Ok(bias.as_input().clone())
}

/// The weights for the input, forget and output gates, from one vector.
fn peepholes<'a, Access>(joined: &View<'a, Access>) -> [View<'a, Access>; 3] {
    parts(&vector(joined))
}
