//! Joins arrays along an axis.

use crate::array::{ArrayType, DTypes, Dims, resolve_axis};
use crate::engine;
use crate::error::Result;
use crate::ops::custom::{Argument, Call, Op, Operand, Operator, Output, Outputs, Request, Source};

const AXIS_IS_LAST_INPUT: Argument = Argument::flag("axis_is_last_input", &[Source::Bool(0)]);
const AXIS: Argument = Argument::int("axis", &[Source::LastInputIf(&AXIS_IS_LAST_INPUT), Source::Int(0)]);

pub const OPS: &[Op] =
    &[Op::new("concat", "Arrays of one dtype, joined along an axis. A scalar counts as a vector.", &Concat)
        .synonyms(&["ParallelConcat", "concat_v2", "concatv2"])
        .inputs(&[Operand::new("arrays", DTypes::VALUES).variadic()])
        .outputs(&[Operand::new("z", DTypes::VALUES).like_first()])
        .arguments(&[AXIS, AXIS_IS_LAST_INPUT])];

struct Concat;

struct Plan {
    axis: usize,
    count: usize,
}

fn dims_of(part: &ArrayType) -> &[usize] {
    if part.rank() == 0 { &[1] } else { part.dims() }
}

impl Operator for Concat {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let count = request.input_count() - usize::from(request.flag(&AXIS_IS_LAST_INPUT)?);
        ensure!(count > 0, "the only input is the axis; there must be an array to join");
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
        outputs.push(Output::new(dtype, dims, model.order()));
        Ok(Plan { axis, count })
    }

    fn run(&self, &Plan { axis, count }: &Plan, call: &Call) -> Result {
        let mut start = 0;
        for part in call.inputs[..count].iter().filter(|part| !part.is_empty()) {
            let end = start + dims_of(part)[axis];
            engine::copy(part, &call.outputs[0].narrow(axis, start..end))?;
            start = end;
        }
        Ok(())
    }
}
