//! Products of embeddings with each other.

use crate::array::{Array, Axes, Dims, Order};
use crate::engine;
use crate::error::Result;
use crate::ops::checks::{check_alike, dims_of};
use crate::ops::custom::{Call, Cost, Op, Operator, Outputs, Request};
use crate::ops::elementwise::arithmetic::REAL_PRODUCT;
use crate::ops::operands::floats;
use crate::ops::reduce::totals::SUM;
use crate::ops::results::checked_output;

pub const OPS: &[Op] = &[Op::new(
    "pairwise_dot",
    "Row by row, the dot product of each matrix with each earlier one, in the order (1, 0), (2, 0), (2, 1), ...",
    &PairwiseDot,
)
.cost(Cost::Matrix)
.inputs(&[floats("matrices").variadic().like_first()])
.outputs(&[floats("z")])];

struct PairwiseDot;

fn pairs_among(count: usize) -> usize {
    count * (count - 1) / 2
}

impl Operator for PairwiseDot {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (first, count) = (request.input(0), request.input_count());
        let [rows, _] = dims_of("input 0", first)?;
        (1..count).try_for_each(|at| check_alike((&format!("input {at}"), request.input(at)), ("input 0", first)))?;
        outputs.push(checked_output(first.dtype, Dims::from_slice(&[rows, pairs_among(count)]), Order::C)?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (first, count) = (&call.inputs[0], call.inputs.len());
        let mut stack = Array::recycled(first.dtype, &[count, first.dims()[0], first.dims()[1]], Order::C)?;
        let stack = stack.view_mut();
        call.inputs.iter().enumerate().try_for_each(|(at, matrix)| engine::copy(matrix, &stack.index(0, at)))?;
        engine::write_as(&call.outputs[0], &[first.dims()[0], pairs_among(count)], |z| {
            (1..count).try_for_each(|at| {
                let (earlier, products) = (stack.narrow(0, 0..at), z.narrow(1, pairs_among(at)..pairs_among(at + 1)));
                let factors = [earlier.as_input(), &call.inputs[at].broadcast(earlier.dims())?];
                SUM.of(REAL_PRODUCT).run(&factors, Axes::one(2), &[], &products.swap_axes(0, 1))
            })
        })
    }
}
