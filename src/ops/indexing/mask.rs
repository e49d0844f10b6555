//! Elements found, chosen or replaced by a condition.

use super::scatter::scatter_rows;
use super::take;
use crate::array::{Array, ArrayType, DType, Dims, Order, Scalar, View, ViewMut};
use crate::engine::{self, nonzero_positions};
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::{CONDITION_MODES, Combine, Params};
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::elementwise::comparison::MEETS;
use crate::ops::elementwise::selection::choose;
use crate::ops::operands::{floats, integers, values};
use crate::ops::views::constant;

formulas! {
    COORDINATE: longs, Polynomial = |position; step, len| position / step % len;
}

const MODE: Argument = Argument::int("mode", &[Source::Int(0)]);
const TARGET: Argument = Argument::float("target", &[Source::Float(0)]).or(0.0);
/// Within which libnd4j takes two numbers as equal.
const TOLERANCE: f64 = 1e-5;

const INPUTS: &[Operand] = &[values("condition").decides_shapes(), values("x").optional(), values("y").optional()];

pub const OPS: &[Op] = &[
    Op::new(
        "Where",
        "A row of coordinates for each element that is not zero. Given x and y: x where the condition holds, else y. \
         It has x's shape, or an element for each row.",
        &Where::AsMatrix,
    )
    .inputs(INPUTS)
    .outputs(&[values("z")]),
    Op::new(
        "where_np",
        "For each axis, the coordinates of the elements that are not zero. Given x and y: x, with y's elements in turn \
         where the condition holds. A condition with an element for each row acts as in Where.",
        &Where::ByAxis,
    )
    .inputs(INPUTS)
    .outputs(&[values("z").variadic()])
    .listed(Listing { inputs: Some(-1), outputs: Some(1), ..Listing::PLAIN }),
    Op::new(
        "choose",
        "The elements of x that meet a condition against y, or else the target, and their count. mode: 0 ==, 1 !=, \
         both within 1e-5, 2 <, 3 >, 4 <=, 5 >=, 6 |x| <, 7 |x| >, 8 infinite, 9 NaN, 10 ==, 11 !=, 12 |x| >=, \
         13 |x| <=, 14 finite, 15 not finite.",
        &Choose,
    )
    .inputs(&[floats("x").decides_shapes(), floats("y").optional().decides_shapes()])
    .outputs(&[floats("chosen"), integers("count")])
    .arguments(&[MODE, TARGET])
    .listed(Listing { inputs: Some(-1), floats: -2, ints: -1, ..Listing::PLAIN }),
];

/// Sets `output` to where each position, counted in c order through `dims`, lies along one axis.
pub(super) fn coordinates(positions: &[i64], dims: &[usize], axis: usize, output: &ViewMut) -> Result {
    let positions = View::of_slice(positions);
    if dims.len() == 1 {
        return engine::copy(&positions, output);
    }
    let (kernel, step) = ((COORDINATE.kernel)(DType::I64), dims[axis + 1..].iter().product::<usize>());
    let params = Params::new(&kernel, [step, dims[axis]].map(|len| Scalar::Unsigned(len as u64)));
    engine::map(&kernel, &params, &[&positions], &[output])
}

enum Where {
    AsMatrix,
    ByAxis,
}

enum Plan {
    Locate(Vec<i64>),
    /// The shape under which the condition broadcasts to x.
    Select(Dims),
    Place,
}

impl Where {
    fn plan_choice(&self, condition: &ArrayType, x: &ArrayType, y: &ArrayType) -> Result<Plan> {
        let is_elementwise = condition.has_dims(x.dims());
        if is_elementwise && matches!(self, Self::ByAxis) {
            return Ok(Plan::Place);
        }
        ensure!(y.has_dims(x.dims()), "y has shape {:?}; it must be {:?}, as x's is", y.dims(), x.dims());
        ensure!(
            is_elementwise || x.dims().first() == Some(&condition.len()),
            "the condition has shape {:?}; it must have x's, {:?}, or an element for each row",
            condition.dims(),
            x.dims()
        );
        Ok(Plan::Select(
            x.dims().iter().enumerate().map(|(axis, &len)| if is_elementwise || axis == 0 { len } else { 1 }).collect(),
        ))
    }
}

impl Operator for Where {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (given, rank) = (request.input_count(), request.input(0).rank());
        ensure!(given == 1 || given == 3, "{given} inputs were given; it needs the condition alone, or with x and y");
        if given == 3 {
            outputs.push(Output::like(request.input(1), request.input(1).dtype));
            return self.plan_choice(request.input(0), request.input(1), request.input(2));
        }
        let positions = nonzero_positions(request.values(0)?)?;
        match self {
            _ if positions.is_empty() => outputs.push(Output::with_dims(DType::I64, None, Order::C)),
            Self::AsMatrix => {
                outputs.push(Output::new(DType::I64, Dims::from_slice(&[positions.len(), rank]), Order::C))
            }
            Self::ByAxis => outputs.extend((0..rank.max(1)).map(|_| Output::vector(DType::I64, positions.len()))),
        }
        Ok(Plan::Locate(positions))
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        let (condition, z) = (&call.inputs[0], &call.outputs[0]);
        match plan {
            Plan::Locate(positions) => {
                let dims = if condition.rank() == 0 { &[1] } else { condition.dims() };
                (0..dims.len()).try_for_each(|axis| match self {
                    Self::AsMatrix => coordinates(positions, dims, axis, &z.index(1, axis)),
                    Self::ByAxis => coordinates(positions, dims, axis, &call.outputs[axis]),
                })
            }
            Plan::Select(dims) => {
                engine::read_as(condition, dims, |condition| choose(condition, &call.inputs[1], &call.inputs[2], z))
            }
            Plan::Place => place(&nonzero_positions(condition)?, &call.inputs[1], &call.inputs[2], z),
        }
    }
}

/// Sets `z` to `x`, with the first elements of `y` at the positions, or its only element at them all.
fn place(positions: &[i64], x: &View, y: &View, z: &ViewMut) -> Result {
    let (count, len) = (positions.len(), y.len());
    ensure!(len == 1 || len >= count, "y has {len} elements; it must have one, or one for each of {count} places");
    engine::read_as(y, &[len], |y| {
        let updates = if len == 1 { y.broadcast(&[count])? } else { y.narrow(0, 0..count) };
        engine::read_as(x, &[x.len()], |x| {
            engine::write_as(z, x.dims(), |z| {
                scatter_rows(Combine::Replace, x, &View::of_slice(positions), &updates, z)
            })
        })
    })
}

struct Choose;

impl Operator for Choose {
    /// The input that is chosen from, and the positions.
    type Plan = (usize, Vec<i64>);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let (mode, target) = (request.int(&MODE)?, request.float(&TARGET)?);
        ensure!(
            (0..CONDITION_MODES as i64).contains(&mode),
            "mode is {mode}; it must be from 0 to {}",
            CONDITION_MODES - 1
        );
        // One number that comes first is still the one to compare with.
        let has_y = request.input_count() > 1;
        let source = usize::from(has_y && request.input(0).len() == 1);
        let (x, y) = (request.values(source)?, if has_y { request.values(1 - source)? } else { &constant(&target) });
        ensure!(
            y.len() == 1 || y.len() == x.len(),
            "y has shape {:?}; it must have one element, or as many as x {:?}",
            y.dims(),
            x.dims()
        );

        let (kernel, mut met) = ((MEETS.kernel)(x.dtype), Array::zeros(DType::Bool, x.dims(), Order::C)?);
        let params = Params::new(&kernel, [Scalar::Float(TOLERANCE), Scalar::Signed(mode)]);
        engine::read_as(y, if y.len() == 1 { &[] } else { x.dims() }, |y| {
            engine::map(&kernel, &params, &[x, y], &[&met.view_mut()])
        })?;
        let positions = nonzero_positions(&met.view())?;
        outputs.extend([Output::vector(request.input(0).dtype, positions.len()), Output::scalar(DType::I64)]);
        Ok((source, positions))
    }

    fn run(&self, (source, positions): &Self::Plan, call: &Call) -> Result {
        take(&call.inputs[*source], positions, &call.outputs[0])?;
        engine::fill(Scalar::Unsigned(positions.len() as u64), &call.outputs[1])
    }
}
