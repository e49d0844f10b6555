//! Joins arrays along a new axis, or into one vector.

use super::prelude::*;
use crate::ops::operands::values;
use crate::ops::views::read_in;

const AXIS: Argument = Argument::int("axis", &[Source::Int(0)]).or(0.0);
const ARRAYS: Operand = values("arrays").variadic();

pub const OPS: &[Op] = &[
    Op::new("stack", "Arrays of one shape, joined along a new axis.", &Stack(AXIS))
        .synonyms(&["pack", "Pack"])
        .inputs(&[ARRAYS])
        .outputs(&[Z])
        .arguments(&[AXIS])
        .overlap_safe(),
    Op::new(
        "parallel_stack",
        "Arrays of one shape, joined along a new first axis.",
        &Stack(Argument { sources: &[], ..AXIS }),
    )
    .inputs(&[ARRAYS])
    .outputs(&[Z])
    .overlap_safe(),
    Op::new(
        "flatten",
        "The elements of all the arrays as one vector, each read in c order (99) or f order (102).",
        &Flatten,
    )
    .inputs(&[ARRAYS.like_first()])
    .outputs(LIKE_X)
    .arguments(&[arguments::ORDER])
    .listed(Listing::ints(1)),
];

/// Holds the argument that gives the axis.
struct Stack(Argument);

impl Operator for Stack {
    type Plan = usize;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<usize> {
        let (first, count) = (request.input(0), request.input_count());
        if let Some(index) = (1..count).find(|&index| !request.input(index).has_dims(first.dims())) {
            bail!(
                "input {index} has shape {:?}; it must be {:?}, as input 0 is",
                request.input(index).dims(),
                first.dims()
            );
        }
        if first.is_shapeless() {
            let dims = if count == 1 { &[0][..] } else { &[count, 0] };
            outputs.push(Output::new(first.dtype, dims.into(), Order::C));
            return Ok(0);
        }
        let (axis, dims) = arguments::with_new_axis(first.dims(), request.int(&self.0)?, count)?;
        outputs.push(checked_output(first.dtype, dims, first.order())?);
        Ok(axis)
    }

    fn run(&self, &axis: &usize, call: &Call) -> Result {
        engine::join(call.inputs, axis, &call.outputs[0])
    }
}

struct Flatten;

impl Operator for Flatten {
    type Plan = Order;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Order> {
        let len = (0..request.input_count()).map(|index| request.input(index).len()).fold(0, usize::saturating_add);
        outputs.push(Output::vector(request.input(0).dtype, len));
        arguments::order(request)
    }

    fn run(&self, &order: &Order, call: &Call) -> Result {
        let mut start = 0;
        for part in call.inputs {
            let part = &read_in(order, part);
            let place = call.outputs[0].narrow(0, start..start + part.len());
            engine::write_as(&place, part.dims(), |place| engine::copy(part, place))?;
            start += part.len();
        }
        Ok(())
    }
}
