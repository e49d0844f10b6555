//! Joins arrays along an axis that they have.

use super::prelude::*;
use crate::array::ArrayType;
use crate::ops::checks::check_gradient;
use crate::ops::operands::values;

const AXIS_IS_LAST_INPUT: Argument = Argument::flag("axis_is_last_input", &[Source::Bool(0)]);
const AXIS: Argument = Argument::int("axis", &[Source::LastInputIf(&AXIS_IS_LAST_INPUT), Source::Int(0)]);

pub const OPS: &[Op] = &[
    Op::new("concat", "Arrays of one dtype, joined along an axis. A scalar counts as a vector.", &Concat)
        .synonyms(&["ParallelConcat", "concat_v2", "concatv2"])
        .inputs(&[values("arrays").variadic()])
        .outputs(LIKE_X)
        .arguments(&[AXIS, AXIS_IS_LAST_INPUT])
        .overlap_safe(),
    Op::new(
        "concat_bp",
        "The gradient of concat for each array, from the arrays and then their result's gradient.",
        &ConcatGradient,
    )
    .inputs(&[values("arrays_and_dz").variadic()])
    .outputs(&[values("gradients").variadic()])
    .arguments(&[AXIS, AXIS_IS_LAST_INPUT]),
];

struct Plan {
    axis: usize,
    count: usize,
}

fn dims_of(part: &ArrayType) -> &[usize] {
    if part.rank() == 0 { &[1] } else { part.dims() }
}

impl Plan {
    /// Joins the inputs, apart from the axis and some `others` at the end.
    fn new(request: &Request, others: usize) -> Result<(Self, Output)> {
        let (given, others) = (request.input_count(), others + usize::from(request.flag(&AXIS_IS_LAST_INPUT)?));
        ensure!(given > others, "{given} inputs were given; there must be an array to join, and {others} after it");
        let count = given - others;
        // An empty array of rank 0 has no shape to disagree with.
        let parts = || (0..count).map(|index| (index, request.input(index))).filter(|(_, part)| !part.is_shapeless());
        let (first, model) = parts().next().unwrap_or((0, request.input(0)));
        let (dtype, mut dims) = (request.input(0).dtype, Dims::from_slice(dims_of(model)));
        let axis = resolve_axis(request.int(&AXIS)?, dims.len())?;

        dims[axis] = 0;
        for (index, part) in parts() {
            let (own, expected) = (dims_of(part), dims_of(model));
            if part.dtype != dtype && !part.is_empty() {
                return Err(
                    error!("input {index} has dtype {}; it must be {dtype}, as input 0 is", part.dtype).in_signature()
                );
            }
            ensure!(
                own.len() == dims.len() && (0..dims.len()).all(|other| other == axis || own[other] == dims[other]),
                "input {index} has shape {own:?}; apart from axis {axis} it must be {expected:?}, as input {first} is"
            );
            dims[axis] = dims[axis].saturating_add(own[axis]);
        }
        Ok((Self { axis, count }, Output::new(dtype, dims, model.order())))
    }
}

struct Concat;

impl Operator for Concat {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (plan, output) = Plan::new(request, 0)?;
        outputs.push(output);
        Ok(plan)
    }

    fn run(&self, &Plan { axis, count }: &Plan, call: &Call) -> Result {
        engine::join(&call.inputs[..count], axis, &call.outputs[0])
    }
}

struct ConcatGradient;

impl Operator for ConcatGradient {
    type Plan = (usize, Output);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<(usize, Output)> {
        let (Plan { axis, count }, joined) = Plan::new(request, 1)?;
        check_gradient(request, count, joined.dims())?;
        like_inputs(request, count, outputs)?;
        Ok((axis, joined))
    }

    fn run(&self, (axis, joined): &(usize, Output), call: &Call) -> Result {
        super::split::cut(&expanded(&call.inputs[call.outputs.len()], joined.dims())?, *axis, call.outputs)
    }
}
