//! Sub-arrays picked by index along an axis.

use crate::array::{Dims, View, resolve_axis};
use crate::engine::gather::gather;
use crate::error::Result;
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::{numbers, values};
use crate::ops::results::joined;

const AXIS: Argument = Argument::int("axis", &[Source::Input(2), Source::Int(0)]).or(0.0);
/// Stands in for the input of indices. A single one counts as a scalar.
const LISTED_INDICES: Argument = Argument::ints("listed_indices", &[Source::Int(1)]);

pub const OPS: &[Op] = &[Op::new(
    "gather",
    "The sub-arrays of x at the indices along an axis. Negative ones count from the end.",
    &Gather,
)
.inputs(&[values("x"), numbers("indices").optional(), numbers("axis").optional().decides_shapes()])
.outputs(&[values("z")])
.arguments(&[AXIS, LISTED_INDICES])
.overlap_safe()
.listed(Listing::ANY_INTS)];

struct Gather;

struct Plan {
    axis: usize,
    /// Empty if the indices are an input.
    listed: Vec<i64>,
}

fn as_array(listed: &[i64]) -> View<'_> {
    let vector = View::of_slice(listed);
    if listed.len() == 1 { vector.with_unit_axes(&[]) } else { vector }
}

impl Operator for Gather {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let x = request.input(0);
        let axis = resolve_axis(request.int(&AXIS)?, x.rank())?;
        let (listed, index_dims) = if request.input_count() > 1 {
            (Vec::new(), Dims::from_slice(request.input(1).dims()))
        } else {
            let listed = request.list(&LISTED_INDICES)?;
            ensure!(!listed.is_empty(), "there are no indices; pass them as input 1, or as iArgs after the axis");
            let dims = Dims::from_slice(as_array(&listed).dims());
            (listed, dims)
        };
        let before: Dims = x.dims()[..axis].iter().chain(&index_dims).copied().collect();
        let dims = joined(&before, &x.dims()[axis + 1..])?;
        outputs.push(Output::new(x.dtype, dims, x.order()));
        Ok(Plan { axis, listed })
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        let indices = call.inputs.get(1).cloned().unwrap_or_else(|| as_array(&plan.listed));
        gather(&call.inputs[0], plan.axis, &indices, &call.outputs[0])
    }
}
