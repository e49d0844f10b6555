//! Overwriting a part of an array.

use crate::ops::operands::values;
use crate::ops::shape::prelude::*;

const COUNT: Argument = Argument::int("count", &[Source::Int(0)]).or(1.0);
const AXIS: Argument = Argument::int("axis", &[Source::Int(1)]).or(0.0);
const STARTS: Argument = Argument::ints("starts", &[Source::Int(2)]);

pub const OPS: &[Op] = &[Op::new(
    "insert_tensor",
    "x, with count copies of a part in place of the elements from the starts on. The copies follow each other along \
     the axis.",
    &Insert,
)
.inputs(&[X, values("part")])
.outputs(LIKE_X)
.arguments(&[COUNT, AXIS, STARTS])];

struct Insert;

struct Plan {
    starts: Dims,
    count: usize,
    axis: usize,
}

impl Operator for Insert {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (x, part, starts) = (request.input(0), request.input(1), arguments::dims(request, &STARTS)?);
        let (count, axis) =
            (arguments::length("count", request.int(&COUNT)?)?, resolve_axis(request.int(&AXIS)?, x.rank())?);
        ensure!(
            part.rank() == x.rank() && starts.len() == x.rank(),
            "part has shape {:?} and the starts are {starts:?}; both must have x's rank, {}",
            part.dims(),
            x.rank()
        );
        for (at, (&start, &len)) in starts.iter().zip(x.dims()).enumerate() {
            let size = part.dims()[at].saturating_mul(if at == axis { count } else { 1 });
            ensure!(
                start.saturating_add(size) <= len,
                "axis {at} has start {start} and {size} elements to insert; they must lie within its length of {len}"
            );
        }
        outputs.push(like_x(request));
        Ok(Plan { starts, count, axis })
    }

    fn run(&self, &Plan { ref starts, count, axis }: &Plan, call: &Call) -> Result {
        let (x, part) = (&call.inputs[0], &call.inputs[1]);
        engine::write_as(&call.outputs[0], x.dims(), |z| {
            engine::copy(x, z)?;
            (0..if part.is_empty() { 0 } else { count }).try_for_each(|copy| {
                let place = part.dims().iter().enumerate().fold(z.clone(), |place, (at, &len)| {
                    let start = starts[at] + if at == axis { copy * len } else { 0 };
                    place.narrow(at, start..start + len)
                });
                engine::copy(part, &place)
            })
        })
    }
}
