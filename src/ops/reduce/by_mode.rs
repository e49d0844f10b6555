//! Six reductions, chosen by an argument: along one axis, or down to a target shape, with their gradients.

use super::gradient::Slope;
use super::prelude::*;
use super::statistics::MEAN;
use super::totals::{MAX, MIN, PRODUCT, SUM};
use crate::array::{ArrayType, Axes, DType, Dims, resolve_axis};
use crate::engine;
use crate::error::Result;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::elementwise::arithmetic::SQUARE;
use crate::ops::operands::{floats, integers, numbers};

const MODE: Argument = Argument::int("mode", &[Source::Int(0)]).or(0.0);
const PRECISION: Argument = Argument::int("precision", &[Source::Int(1)]).or(0.0);
const AXIS: Argument = Argument::int("axis", &[Source::Int(2)]).or(-1.0);
const SHAPE: Argument = Argument::ints("shape", &[Source::Input(1)]);
const SHAPE_AFTER_DZ: Argument = Argument::ints("shape", &[Source::Input(2)]);

const TARGET: Operand = integers("shape").decides_shapes();
const X: Operand = numbers("x");
const Z: Operand = numbers("z");
const REAL_X: Operand = floats("x");
const DZ: Operand = floats("dz");
const DX: Operand = floats("dx");

pub const OPS: &[Op] = &[
    Op::new(
        "reduce_axis",
        "x reduced to length 1 along an axis. Modes 0 to 5 are the sum, sum of squares, product, minimum, maximum \
         and mean. Precisions 0 to 2 give x's dtype, float32 and float16.",
        &Forward(Extent::Axis),
    )
    .inputs(&[X])
    .outputs(&[Z])
    .arguments(&[MODE, PRECISION, AXIS])
    .overlap_safe()
    .listed(Listing::ANY_INTS),
    Op::new(
        "reduce_to_shape",
        "x reduced to a shape that broadcasts to its own. Modes and precisions are those of reduce_axis.",
        &Forward(Extent::Shape(&SHAPE)),
    )
    .inputs(&[X, TARGET])
    .outputs(&[Z])
    .arguments(&[MODE, PRECISION, SHAPE])
    .overlap_safe()
    .listed(Listing::ANY_INTS),
    Op::new("reduce_axis_bp", "The gradient of reduce_axis. Tied extremes share it.", &Backward(Extent::Axis))
        .inputs(&[REAL_X, DZ])
        .outputs(&[DX])
        .arguments(&[MODE, PRECISION, AXIS])
        .overlap_safe()
        .listed(Listing::ANY_INTS),
    Op::new(
        "reduce_to_shape_bp",
        "The gradient of reduce_to_shape. Tied extremes share it.",
        &Backward(Extent::Shape(&SHAPE_AFTER_DZ)),
    )
    .inputs(&[REAL_X, DZ, TARGET])
    .outputs(&[DX])
    .arguments(&[MODE, PRECISION, SHAPE_AFTER_DZ])
    .overlap_safe()
    .listed(Listing::ANY_INTS),
];

#[derive(Clone, Copy)]
enum Mode {
    Sum,
    SumOfSquares,
    Product,
    Min,
    Max,
    Mean,
}

impl Mode {
    const BY_CODE: [Self; 6] = [Self::Sum, Self::SumOfSquares, Self::Product, Self::Min, Self::Max, Self::Mean];

    fn reducer(self) -> Reducer {
        match self {
            Self::Sum => SUM,
            Self::SumOfSquares => SUM.of(SQUARE),
            Self::Product => PRODUCT,
            Self::Min => MIN,
            Self::Max => MAX,
            Self::Mean => MEAN,
        }
    }

    fn slope(self) -> Slope {
        match self {
            Self::Sum => Slope::Sum,
            Self::SumOfSquares => Slope::SumOfSquares,
            Self::Product => Slope::Product,
            Self::Min => Slope::SharedByTies(&MIN),
            Self::Max => Slope::SharedByTies(&MAX),
            Self::Mean => Slope::Mean,
        }
    }
}

/// How a call says which axes to reduce.
#[derive(Clone, Copy)]
enum Extent {
    Axis,
    Shape(&'static Argument),
}

struct Plan {
    mode: Mode,
    axes: Axes,
}

impl Extent {
    /// The plan, and the result of the reduction itself.
    fn plan(self, request: &Request) -> Result<(Plan, Output)> {
        let x = request.input(0);
        let (mode, precision) = (request.int(&MODE)?, request.int(&PRECISION)?);
        let Some(&mode) = usize::try_from(mode).ok().and_then(|code| Mode::BY_CODE.get(code)) else {
            bail!("mode is {mode}; it must be 0 (sum), 1 (sum of squares), 2 (product), 3 (min), 4 (max) or 5 (mean)")
        };
        let dtype = match precision {
            0 => x.dtype,
            1 => DType::F32,
            2 => DType::F16,
            _ => bail!("precision is {precision}; it must be 0 (x's dtype), 1 (float32) or 2 (float16)"),
        };
        let (axes, dims) = match self {
            Self::Axis => {
                let axis = resolve_axis(request.int(&AXIS)?, x.rank().max(1))?;
                let axes = (0..x.rank()).filter(|&own| own == axis).collect::<Axes>();
                (axes, axes.collapse(x.dims()))
            }
            Self::Shape(target) => {
                let dims = target_shape(&request.axis_list(target)?, x)?;
                (Axes::broadcast_along(&dims, x.dims()), dims)
            }
        };
        Ok((Plan { mode, axes }, Output::new(dtype, dims, x.order())))
    }
}

fn target_shape(target: &[i64], x: &ArrayType) -> Result<Dims> {
    let fits = target.iter().rev().zip(x.dims().iter().rev()).all(|(&len, &own)| len == own as i64 || len == 1);
    ensure!(
        fits && target.len() <= x.rank(),
        "the target shape is {target:?}; counted from the last, each of its axes must be 1 or as in x's shape {:?}",
        x.dims()
    );
    Ok(target.iter().map(|&len| len as usize).collect())
}

struct Forward(Extent);

impl Operator for Forward {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (plan, z) = self.0.plan(request)?;
        outputs.push(z);
        Ok(plan)
    }

    fn run(&self, &Plan { mode, axes }: &Plan, call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        match mode {
            // The sum of integers must not wrap on the way to their mean, which is then truncated.
            Mode::Mean if !z.dtype.is_float() => {
                engine::copy(&MEAN.to_array(&[x], axes, DType::F64)?.view().with_unit_axes(z.dims()), z)
            }
            _ => mode.reducer().run(&[x], axes, &[], z),
        }
    }
}

struct Backward(Extent);

impl Operator for Backward {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let ((plan, z), x, dz) = (self.0.plan(request)?, request.input(0), request.input(1));
        ensure!(dz.has_long_axes_of(z.dims()), "dz has shape {:?}; it must be {:?}, as z's is", dz.dims(), z.dims());
        outputs.push(Output::like(x, x.dtype));
        Ok(plan)
    }

    fn run(&self, &Plan { mode, axes }: &Plan, call: &Call) -> Result {
        let x = &call.inputs[0];
        mode.slope().spread(x, &call.inputs[1].with_unit_axes(&axes.collapse(x.dims())), axes, &call.outputs[0])
    }
}
