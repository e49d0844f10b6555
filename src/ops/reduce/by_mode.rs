//! Six reductions, chosen by an argument: along one axis, or down to a target shape, with their gradients.

use super::prelude::*;
use super::statistics::MEAN;
use super::totals::{MAX, MIN, PER_ELEMENT, PRODUCT, SUM};
use super::truth::COUNT;
use crate::array::{ArrayType, Axes, DType, DTypes, Dims, Scalar, View, ViewMut, resolve_axis};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::Formula;
use crate::kernels::{Params, select};
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::elementwise::arithmetic::SQUARE;
use crate::ops::elementwise::comparison::IS_ZERO;

const MODE: Argument = Argument::int("mode", &[Source::Int(0)]).or(0.0);
const PRECISION: Argument = Argument::int("precision", &[Source::Int(1)]).or(0.0);
const AXIS: Argument = Argument::int("axis", &[Source::Int(2)]).or(-1.0);
const SHAPE: Argument = Argument::ints("shape", &[Source::Input(1)]);
const SHAPE_AFTER_DZ: Argument = Argument::ints("shape", &[Source::Input(2)]);

const TARGET: Operand = Operand::new("shape", DTypes::INTEGERS).decides_shapes();
const X: Operand = Operand::new("x", DTypes::NUMBERS);
const Z: Operand = Operand::new("z", DTypes::NUMBERS);
const REAL_X: Operand = Operand::new("x", DTypes::FLOATS);
const DZ: Operand = Operand::new("dz", DTypes::FLOATS);
const DX: Operand = Operand::new("dx", DTypes::FLOATS);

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

formulas! {
    TWICE_PRODUCT: reals = |x, dz| 2.0 * x * dz;
    /// A NaN is the extreme of any elements that it is among.
    ATTAINS: reals = |x, extreme| ((x == extreme) | x.is_nan()).into();
    SHARE_IF_ATTAINS: reals = |x, dz, extreme, ties| select((x == extreme) | x.is_nan(), dz / ties, 0.0);
    ONE_IF_ZERO: doubles = |x| select(x == 0.0, 1.0, x);
    /// `product` is that of the elements that are not zero, so that dividing by one of them is safe.
    TIMES_THE_OTHERS: doubles = |x, dz, product, zeros| {
        let zeros_elsewhere = select(x == 0.0, zeros - 1.0, zeros);
        dz * select(zeros_elsewhere > 0.0, 0.0, select(x == 0.0, product, product / x))
    };
}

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
        let (x, dx) = (&call.inputs[0], &call.outputs[0]);
        let dz = &call.inputs[1].with_unit_axes(&axes.collapse(x.dims()));
        let dtype = x.dtype.promote(dz.dtype).promote(DType::F32);
        let apply = |formula: Formula, inputs: &[&View], dx: &ViewMut| {
            let kernel = (formula.kernel)(dtype);
            engine::map(&kernel, &Params::new(&kernel, [Scalar::Unsigned(axes.len_in(x.dims()) as u64)]), inputs, &[dx])
        };
        match mode {
            Mode::Sum => engine::copy(dz, dx),
            Mode::Mean => apply(PER_ELEMENT, &[dz], dx),
            Mode::SumOfSquares => apply(TWICE_PRODUCT, &[x, dz], dx),
            Mode::Product => {
                // The whole product must be finite and must not underflow, so it is taken in float64.
                let product = PRODUCT.of(ONE_IF_ZERO).to_array(&[x], axes, DType::F64)?;
                let zeros = COUNT.of(IS_ZERO).to_array(&[x], axes, DType::F64)?;
                apply(TIMES_THE_OTHERS, &[x, dz, &product.view(), &zeros.view()], dx)
            }
            Mode::Min | Mode::Max => {
                let extremes = mode.reducer().to_array(&[x], axes, dtype)?;
                let ties = SUM.of(ATTAINS).to_array(&[x, &extremes.view().broadcast(x.dims())?], axes, dtype)?;
                apply(SHARE_IF_ATTAINS, &[x, dz, &extremes.view(), &ties.view()], dx)
            }
        }
    }
}
