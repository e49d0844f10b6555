//! Matrix products of codes, which are also the fully connected layer.

use super::affine::joined;
use super::layer::{ARGUMENTS, INPUTS, Layer, OUTPUTS, constants};
use crate::array::{Dims, Order, View, ViewMut, broadcast_dims};
use crate::engine::window::Slide;
use crate::engine::window::quantised::QuantisedFilter;
use crate::engine::{read_as, write_as};
use crate::error::Result;
use crate::ops::custom::{Argument, Call, Cost, Op, Operator, Outputs, Request, Source};
use crate::ops::results::checked_output;

const TRANSPOSE_WEIGHTS: Argument = Argument::flag("transpose_weights", &[Source::Bool(0)]);
const WINDOW: &[Slide] = &[Slide::ONE_BY_ONE];

pub const OPS: &[Op] = &[Op::new(
    "quantized_matmul",
    "x times the weights, plus the bias, from exact sums; leading axes broadcast. An integer bias has the scale of the \
     products, a float one is rounded to it, and an empty one is none. Vectors of scales and offsets, one for each \
     output column, take the place of the weights' arguments. dtype is x's by default; a float dtype is not rounded.",
    &Matmul,
)
.cost(Cost::Matrix)
.prepares_constants()
.inputs(INPUTS)
.outputs(OUTPUTS)
.arguments(joined!(ARGUMENTS, [TRANSPOSE_WEIGHTS]))];

struct Matmul;

struct Plan {
    layer: Layer,
    transposed: bool,
    constant: Option<QuantisedFilter>,
}

impl Plan {
    fn filter(&self, matrix: &View, others: &[View]) -> Result<QuantisedFilter> {
        let matrix = if self.transposed { matrix.swap_axes(0, 1) } else { matrix.clone() };
        self.layer.filter(&matrix.with_unit_axes(&[1, matrix.dims()[0], matrix.dims()[1]]), others, 1, WINDOW)
    }

    /// Takes the matrices of the weights in turn. The operands have the same leading axes.
    fn each_product(&self, x: &View, weights: &View, others: &[View], z: &ViewMut) -> Result {
        if weights.rank() == 2 {
            return multiply(&self.filter(weights, others)?, x, z);
        }
        (0..z.dims()[0])
            .try_for_each(|at| self.each_product(&x.index(0, at), &weights.index(0, at), others, &z.index(0, at)))
    }
}

/// Every row of `x` is an image of one point.
fn multiply(filter: &QuantisedFilter, x: &View, z: &ViewMut) -> Result {
    let (inputs, outputs) = (x.dims()[x.rank() - 1], z.dims()[z.rank() - 1]);
    let rows = z.len() / outputs;
    read_as(x, &[rows, 1, inputs], |x| write_as(z, &[rows, 1, outputs], |z| filter.convolve(WINDOW, x, z)))
}

impl Operator for Matmul {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (x, weights, transposed) = (request.input(0), request.input(1), request.flag(&TRANSPOSE_WEIGHTS)?);
        let (&[ref x_batch @ .., rows, depth], &[ref batch @ .., first, second]) = (x.dims(), weights.dims()) else {
            bail!("x has shape {:?} and weights {:?}; both must have rank 2 or more", x.dims(), weights.dims())
        };
        let (taken, cols) = if transposed { (second, first) } else { (first, second) };
        ensure!(taken == depth, "weights has shape {:?}; it must take the {depth} columns of x", weights.dims());
        let mut dims = broadcast_dims(x_batch, batch)?;
        dims.extend([rows, cols]);

        let mut plan = Plan { layer: Layer::new(request, cols)?, transposed, constant: None };
        outputs.push(checked_output(plan.layer.dtype, dims, Order::C)?);
        if let Some(inputs) = constants(request).filter(|_| batch.is_empty()) {
            plan.constant = Some(plan.filter(&inputs[0], &inputs[1..])?);
        }
        Ok(plan)
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        let ([x, weights, others @ ..], z) = (call.inputs, &call.outputs[0]) else { unreachable!("they were counted") };
        match &plan.constant {
            Some(filter) => multiply(filter, x, z),
            None if weights.rank() == 2 => plan.each_product(x, weights, others, z),
            None => {
                let [x, weights] = [x, weights].map(|operand| {
                    let (batch, matrix) = (&z.dims()[..z.rank() - 2], &operand.dims()[operand.rank() - 2..]);
                    operand.broadcast(&batch.iter().chain(matrix).copied().collect::<Dims>())
                });
                plan.each_product(&x?, &weights?, others, z)
            }
        }
    }
}
