//! Repeats each sub-array along an axis.

use super::prelude::*;
use crate::array::try_vec;
use crate::engine::gather::gather;

const COUNTS_THEN_AXIS: Argument = Argument::ints("counts_then_axis", &[Source::Int(0)]);
const COUNTS: Argument = Argument::ints("counts", &[Source::Input(1)]);

pub const OPS: &[Op] = &[Op::new(
    "repeat",
    "x with each sub-array along an axis repeated in place, by one count for all or by a count for each.",
    &Repeat,
)
.inputs(&[X, shaping("counts").optional()])
.outputs(LIKE_X)
.arguments(&[COUNTS_THEN_AXIS])
.overlap_safe()
.listed(Listing { ints: -1, ..Listing::IN_PLACE })];

struct Repeat;

struct Plan {
    axis: usize,
    counts: Vec<i64>,
}

impl Operator for Repeat {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (x, mut counts) = (request.input(0), request.list(&COUNTS_THEN_AXIS)?);
        let axis = counts.pop().ok_or_else(|| error!("the axis is missing; pass it last in iArgs").in_signature())?;
        let (axis, mut dims) = (resolve_axis(axis, x.rank())?, Dims::from_slice(x.dims()));
        let (given, len) = (if request.input_count() > 1 { request.input(1).len() } else { counts.len() }, dims[axis]);
        ensure!(
            given == 1 || given == len,
            "there are {given} counts; there must be 1 or {len}, the length of axis {axis}"
        );
        if request.input_count() > 1 {
            counts = request.list(&COUNTS)?;
        }
        dims[axis] = 0;
        for &count in &counts {
            dims[axis] = dims[axis].saturating_add(arguments::length("a count", count)?);
        }
        dims[axis] = dims[axis].saturating_mul(if given == 1 { len } else { 1 });
        outputs.push(checked_output(x.dtype, dims, x.order())?);
        Ok(Plan { axis, counts })
    }

    fn run(&self, &Plan { axis, ref counts }: &Plan, call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        if let [count] = counts[..] {
            let split = |len: usize| [&x.dims()[..=axis], &[len], &x.dims()[axis + 1..]].concat();
            return engine::write_as(z, &split(count as usize), |z| engine::copy(&x.with_unit_axes(&split(1)), z));
        }
        let mut indices = try_vec(z.dims()[axis])?;
        indices.extend((0i64..).zip(counts).flat_map(|(index, &count)| std::iter::repeat_n(index, count as usize)));
        gather(x, axis, &View::of_slice(&indices), z)
    }
}
