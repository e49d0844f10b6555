//! Ops that pass their input on, or fail.

use super::comparison::IS_NOT_FINITE;
use crate::array::strings::Strings;
use crate::array::{DType, DTypes};
use crate::engine;
use crate::error::Result;
use crate::ops::custom::{Call, Listing, Op, Operand, Operator, Outputs, Request};
use crate::ops::operands::{floats, values};
use crate::ops::reduce::truth::ANY;
use crate::ops::results::like_x;

pub const OPS: &[Op] = &[
    Op::new(
        "check_numerics",
        "x, unchanged. Fails with the message if any element is NaN or infinite.",
        &Checked(finite),
    )
    .inputs(&[floats("x"), Operand::new("message", DTypes::of(&[DType::Utf8])).optional()])
    .outputs(&[floats("z")])
    .overlap_safe()
    .listed(Listing { inputs: Some(2), ..Listing::IN_PLACE }),
    Op::new("Assert", "The condition, unchanged. Fails if its first element is false or 0.", &Checked(holds))
        .inputs(&[values("condition")])
        .outputs(&[values("z")])
        .overlap_safe(),
];

/// A message is cut after this many bytes, so that the error stays small.
const LONGEST_MESSAGE: usize = 4096;

fn finite(call: &Call) -> Result {
    if ANY.of(IS_NOT_FINITE).to_number(&[&call.inputs[0]])? == 0.0 {
        return Ok(());
    }
    let error = error!("x holds NaN or an infinity; all its elements must be finite");
    let messages = call.inputs.get(1).map(Strings::read).transpose()?;
    match messages.as_ref().and_then(|messages| messages.iter().next()) {
        Some(message) => Err(error.within(String::from_utf8_lossy(&message[..message.len().min(LONGEST_MESSAGE)]))),
        None => Err(error),
    }
}

fn holds(call: &Call) -> Result {
    let is_true = call.inputs[0].scalars().take(1).all(|first| first.to::<f64>() != 0.0);
    ensure!(is_true, "the condition is 0; it must be true");
    Ok(())
}

struct Checked(fn(&Call) -> Result);

impl Operator for Checked {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(like_x(request));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        self.0(call)?;
        engine::copy(&call.inputs[0], &call.outputs[0])
    }
}
