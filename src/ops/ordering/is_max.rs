//! Marks the place of each maximum.

use crate::array::{Array, Axes, DType, Order, Scalar, View};
use crate::engine;
use crate::error::Result;
use crate::kernels::Params;
use crate::ops::arguments::axes_of;
use crate::ops::creation::count_from;
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::elementwise::comparison::EQUAL;
use crate::ops::operands::values;
use crate::ops::reduce::position::OF_MAX;

const AXES: Argument = Argument::ints("axes", &[Source::Int(0)]);

pub const OPS: &[Op] =
    &[Op::new("ismax", "One at the first maximum, or first NaN, along the axes; zero elsewhere.", &IsMax)
        .synonyms(&["IsMax"])
        .inputs(&[values("x")])
        .outputs(&[values("z")])
        .arguments(&[AXES])
        .overlap_safe()
        .listed(Listing { in_place: true, ..Listing::ANY_INTS })];

struct IsMax;

impl Operator for IsMax {
    type Plan = Axes;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Axes> {
        let x = request.input(0);
        outputs.push(Output::like(x, x.dtype));
        axes_of(request, &AXES)
    }

    fn run(&self, &axes: &Axes, call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        let mut winners = Array::zeros(DType::I64, &axes.collapse(x.dims()), Order::C)?;
        OF_MAX.run(&[x], axes, &[], &winners.view_mut())?;
        let winners = winners.view();

        // A lone winner is marked directly, since its table of positions would be as long as the array.
        if let (1, Some(winner)) = (winners.len(), winners.scalars().next()) {
            engine::fill(Scalar::Signed(0), z)?;
            return engine::fill(Scalar::Signed(1), &z.element(winner.to::<u64>() as usize));
        }
        let positions = count_from(0, axes.len_in(x.dims()))?;
        engine::read_as(&View::of_slice(&positions), &axes.others(x.rank()).collapse(x.dims()), |positions| {
            engine::map(&(EQUAL.kernel)(DType::I64), &Params::NONE, &[positions, &winners], &[z])
        })
    }
}
