//! The elements of one array that another lacks.

use crate::array::{Array, DType, Order, try_vec};
use crate::engine::{self, sort::Distinct};
use crate::error::Result;
use crate::ops::custom::{Call, Op, Operator, Output, Outputs, Request};
use crate::ops::indexing::take;
use crate::ops::operands::{integers, values};

pub const OPS: &[Op] =
    &[Op::new("listdiff", "The elements of x that are not in y, and their positions in c order.", &Difference)
        .inputs(&[values("x").decides_shapes(), values("y").like_first().decides_shapes()])
        .outputs(&[values("values").like_first(), integers("indices")])
        .overlap_safe()];

struct Difference;

impl Operator for Difference {
    type Plan = Vec<i64>;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Vec<i64>> {
        let (x, y) = (request.values(0)?, request.values(1)?);
        let mut both = Array::zeros(x.dtype, &[y.len() + x.len()], Order::C)?;
        for (part, start) in [(y, 0), (x, y.len())] {
            engine::write_as(&both.view_mut().narrow(0, start..start + part.len()), part.dims(), |place| {
                engine::copy(part, place)
            })?;
        }
        let (Distinct { firsts, numbers }, mut positions) = (Distinct::of(&both.view())?, try_vec(x.len())?);
        let in_y = firsts.partition_point(|&first| first < y.len() as i64) as i64;
        positions.extend(
            (0..).zip(&numbers[y.len()..]).filter(|(_, number)| **number >= in_y).map(|(position, _)| position),
        );
        outputs.extend([x.dtype, DType::I64].map(|dtype| Output::vector(dtype, positions.len())));
        Ok(positions)
    }

    fn run(&self, positions: &Vec<i64>, call: &Call) -> Result {
        take(&call.inputs[0], positions, &call.outputs[0])?;
        engine::deliver(positions, &call.outputs[1])
    }
}
