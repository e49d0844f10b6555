//! Plain copies.

use super::prelude::*;
use crate::ops::operands::values;

const F_ORDER: Argument = Argument::flag("f_order", &[Source::Int(0)]);

pub const OPS: &[Op] = &[
    Op::new("order", "A copy of x, stored in c order or in f order.", &Duplicate(reordered))
        .inputs(&[X])
        .outputs(&[Z])
        .arguments(&[F_ORDER])
        .overlap_safe()
        .listed(Listing::ints(1)),
    Op::new("expose", "A copy of each array.", &Duplicate(each_input))
        .synonyms(&["Enter", "enter"])
        .inputs(&[values("arrays").variadic()])
        .outputs(&[values("copies").variadic()])
        .listed(Listing { inputs: Some(-2), outputs: Some(-2), ..Listing::IN_PLACE }),
];

fn each_input(request: &Request, outputs: &mut Outputs) -> Result {
    like_inputs(request, request.input_count(), outputs)
}

fn reordered(request: &Request, outputs: &mut Outputs) -> Result {
    outputs.push(Output { order: if request.flag(&F_ORDER)? { Order::F } else { Order::C }, ..like_x(request) });
    Ok(())
}

/// Copies each input to the output in its place. Holds what describes those.
struct Duplicate(fn(&Request, &mut Outputs) -> Result);

impl Operator for Duplicate {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        self.0(request, outputs)
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        call.inputs.iter().zip(call.outputs).try_for_each(|(x, z)| engine::copy(x, z))
    }
}
