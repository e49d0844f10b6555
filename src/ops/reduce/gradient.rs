//! The gradients of reductions: a few numbers for each result, and then one pass that spreads dz over x.

use super::operator::{BIAS_CORRECTED, KEEP_DIMS};
use super::position::{OF_MAX, OF_MIN};
use super::prelude::*;
use super::statistics::{DEVIATION, MEAN};
use super::totals::{NORM2, PER_ELEMENT, PRODUCT, SUM};
use super::truth::COUNT;
use crate::array::{Array, Axes, DType, Primitive, Scalar, View, ViewMut, try_vec};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::Formula;
use crate::kernels::select;
use crate::ops::arguments::axes_of;
use crate::ops::checks::{check_alike, check_dz};
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Outputs, Request, Source};
use crate::ops::elementwise::arithmetic::ABS;
use crate::ops::elementwise::comparison::IS_ZERO;
use crate::ops::mapping::{apply, working_dtype};
use crate::ops::operands::{floats, numbers, values};
use crate::ops::results::real_like;
use crate::ops::views::aligned;

const AXES: Argument = Argument::ints("axes", &[Source::Input(2), Source::Int(0)]);
const AXES_OF_DOT: Argument = Argument::ints("axes", &[Source::Input(3), Source::Int(0)]);
const AXES_INPUT: Operand = numbers("axes").optional().decides_shapes();
const LISTING: Listing = Listing { inputs: Some(-1), ..Listing::PLAIN };

pub const OPS: &[Op] = &[
    Slope::Sum.op("reduce_sum_bp", "The gradient of reduce_sum."),
    Slope::Mean.op("reduce_mean_bp", "The gradient of reduce_mean.").listed(Listing { inputs: Some(-2), ..LISTING }),
    Slope::Product.op("reduce_prod_bp", "The gradient of reduce_prod."),
    Slope::First(&OF_MAX, AT_POSITION).op("reduce_max_bp", "The gradient of reduce_max. The first maximum takes it."),
    Slope::First(&OF_MIN, AT_POSITION).op("reduce_min_bp", "The gradient of reduce_min. The first minimum takes it."),
    Slope::First(&OF_MAX.of(ABS), SIGNED_AT_POSITION)
        .op("reduce_norm_max_bp", "The gradient of reduce_norm_max. The first largest magnitude takes it."),
    Slope::Norm1.op("reduce_norm1_bp", "The gradient of reduce_norm1; 0 for an element that is 0."),
    Slope::Norm2.op("reduce_norm2_bp", "The gradient of reduce_norm2; 0 where the norm is 0."),
    Slope::SumOfSquares.op("reduce_sqnorm_bp", "The gradient of reduce_sqnorm."),
    Slope::Variance { corrected: false }.op("reduce_variance_bp", "The gradient of reduce_variance.").arguments(&[
        AXES,
        KEEP_DIMS,
        BIAS_CORRECTED,
    ]),
    Slope::Deviation { corrected: false }
        .op("reduce_stdev_bp", "The gradient of reduce_stdev; 0 where the deviation is 0.")
        .arguments(&[AXES, KEEP_DIMS, BIAS_CORRECTED]),
    Op::new("reduce_dot_bp", "The gradients of the sum of x * y along the axes.", &DotGradient)
        .inputs(&[values("x"), values("y"), values("dz"), AXES_INPUT])
        .outputs(&[floats("dx"), floats("dy")])
        .arguments(&[AXES_OF_DOT, KEEP_DIMS])
        .overlap_safe()
        .listed(LISTING),
];

formulas! {
    TWICE_PRODUCT: reals = |x, dz| 2.0 * x * dz;
    TIMES_SIGN: reals = |x, dz| dz * select(x > 0.0, 1.0, select(x < 0.0, -1.0, x.abs()));
    ALONG_X: reals, Polynomial = |x, dz, norm| dz * select(norm == 0.0, 0.0, x / norm);
    FROM_MEAN: reals = |x, dz, mean; scale| (x - mean) * (dz * scale);
    SCORED: reals, Polynomial = |x, dz, mean, deviation; scale|
        select(deviation == 0.0, 0.0, (x - mean) / deviation) * (dz * scale);
    CROSSED: reals -> 2 = |x, y, dz| [y * dz, x * dz];

    pub AT_POSITION: reals = |dz, chosen, position| select(position == chosen, dz, 0.0);
    SIGNED_AT_POSITION: reals = |dz, chosen, position, x|
        select((position == chosen) & (x != 0.0), dz.times_sign_of(x), 0.0);
    /// A NaN is the extreme of any elements that it is among.
    ATTAINS: reals = |x, extreme| ((x == extreme) | x.is_nan()).into();
    SHARE_IF_ATTAINS: reals = |x, dz, extreme, ties| select((x == extreme) | x.is_nan(), dz / ties, 0.0);

    pub ONE_IF_ZERO: doubles = |x| select(x == 0.0, 1.0, x);
    /// `product` is that of the elements that are not zero, so that dividing by one of them is safe.
    TIMES_THE_OTHERS: doubles = |x, dz, product, zeros| {
        let zeros_elsewhere = select(x == 0.0, zeros - 1.0, zeros);
        dz * select(zeros_elsewhere > 0.0, 0.0, select(x == 0.0, product, product / x))
    };
}

/// How a reduction's result depends on its elements.
#[derive(Clone, Copy)]
pub enum Slope {
    Sum,
    Mean,
    SumOfSquares,
    Product,
    Norm1,
    Norm2,
    Variance {
        corrected: bool,
    },
    Deviation {
        corrected: bool,
    },
    /// On the element at the position that a reducer finds, by a formula of dz, two positions and perhaps x.
    First(&'static Reducer, Formula),
    /// Equally on all the elements that attain a reducer's result.
    SharedByTies(&'static Reducer),
}

impl Slope {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self)
            .inputs(const { &[values("x"), values("dz"), AXES_INPUT] })
            .outputs(const { &[floats("dx")] })
            .arguments(&[AXES, KEEP_DIMS])
            .overlap_safe()
            .listed(LISTING)
    }

    /// `dz` has one element, or x's shape with `axes` at length 1. Only the last step writes.
    pub(super) fn spread(self, x: &View, dz: &View, axes: Axes, dx: &ViewMut) -> Result {
        let (dtype, count) = (working_dtype(&[x, dz]), axes.len_in(x.dims()) as f64);
        let reduced = |reducer: Reducer| reducer.to_array(&[x], axes, dtype);
        let per_degree_of_freedom = |corrected: bool| 1.0 / (count - f64::from(corrected)).max(1.0);
        match self {
            Self::Sum => engine::copy(dz, dx),
            Self::Mean => apply(PER_ELEMENT, &[count], &[dz], &[dx]),
            Self::SumOfSquares => apply(TWICE_PRODUCT, &[], &[x, dz], &[dx]),
            Self::Norm1 => apply(TIMES_SIGN, &[], &[x, dz], &[dx]),
            Self::Norm2 => apply(ALONG_X, &[], &[x, dz, &reduced(NORM2)?.view()], &[dx]),
            Self::Variance { corrected } => {
                apply(FROM_MEAN, &[2.0 * per_degree_of_freedom(corrected)], &[x, dz, &reduced(MEAN)?.view()], &[dx])
            }
            Self::Deviation { corrected } => {
                let deviation = DEVIATION.to_array_with(&[x], axes, &[f64::from(corrected).into()], dtype)?;
                let mean = reduced(MEAN)?;
                apply(SCORED, &[per_degree_of_freedom(corrected)], &[x, dz, &mean.view(), &deviation.view()], &[dx])
            }
            Self::Product => {
                // The whole product must be finite and must not underflow, so it is taken in float64.
                let product = PRODUCT.of(ONE_IF_ZERO).to_array(&[x], axes, DType::F64)?;
                let zeros = COUNT.of(IS_ZERO).to_array(&[x], axes, DType::F64)?;
                apply(TIMES_THE_OTHERS, &[], &[x, dz, &product.view(), &zeros.view()], &[dx])
            }
            Self::First(finder, formula) => {
                let dtype = if count <= (1 << f32::MANTISSA_DIGITS) as f64 { dtype } else { DType::F64 };
                let chosen = finder.to_array(&[x], axes, dtype)?;
                let route = if dtype == DType::F32 { route::<f32> } else { route::<f64> };
                route(formula, [x, dz], &chosen, axes, dx)
            }
            Self::SharedByTies(extreme) => {
                let extremes = reduced(*extreme)?;
                let ties = SUM.of(ATTAINS).to_array(&[x, &extremes.view().broadcast(x.dims())?], axes, dtype)?;
                apply(SHARE_IF_ATTAINS, &[], &[x, dz, &extremes.view(), &ties.view()], &[dx])
            }
        }
    }
}

/// Sends each dz to the element at its `chosen` position, which has dtype `P`.
fn route<P: Primitive>(formula: Formula, [x, dz]: [&View; 2], chosen: &Array, axes: Axes, dx: &ViewMut) -> Result {
    let (chosen, used) = (chosen.view(), usize::from((formula.kernel)(P::DTYPE).inputs));
    if chosen.len() == 1 {
        let position = chosen.scalars().map(Scalar::to::<u64>).sum::<u64>() as usize;
        let (mut share, chosen) = ([0f64], chosen.element(0));
        let inputs = [&dz.element(0), &chosen, &chosen, &x.element(position)];
        apply(formula, &[], &inputs[..used], &[&ViewMut::of_mut_slice(&mut share)])?;
        engine::fill(Scalar::Signed(0), dx)?;
        return engine::fill(share[0].into(), &dx.element(position));
    }
    let count = axes.len_in(x.dims());
    let mut positions = try_vec(count)?;
    positions.extend((0..count as i64).map(P::from_i64));
    engine::read_as(&View::of_slice(&positions), &axes.others(x.rank()).collapse(x.dims()), |positions| {
        apply(formula, &[], &[dz, &chosen, positions, x][..used], &[dx])
    })
}

impl Operator for Slope {
    type Plan = (Self, Axes);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<(Self, Axes)> {
        let (x, axes, corrected) = (request.input(0), axes_of(request, &AXES)?, request.flag(&BIAS_CORRECTED)?);
        check_dz(request.input(1), &axes.collapse(x.dims()))?;
        outputs.push(real_like(x));
        let slope = match self {
            Self::Variance { .. } => Self::Variance { corrected },
            Self::Deviation { .. } => Self::Deviation { corrected },
            _ => *self,
        };
        Ok((slope, axes))
    }

    fn run(&self, &(slope, axes): &(Self, Axes), call: &Call) -> Result {
        let x = &call.inputs[0];
        slope.spread(x, &aligned(&call.inputs[1], &axes.collapse(x.dims())), axes, &call.outputs[0])
    }
}

struct DotGradient;

impl Operator for DotGradient {
    type Plan = Axes;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Axes> {
        let (x, y, axes) = (request.input(0), request.input(1), axes_of(request, &AXES_OF_DOT)?);
        check_alike(("y", y), ("x", x))?;
        check_dz(request.input(2), &axes.collapse(x.dims()))?;
        outputs.extend([real_like(x), real_like(y)]);
        Ok(axes)
    }

    fn run(&self, axes: &Axes, call: &Call) -> Result {
        let (x, y) = (&call.inputs[0], &call.inputs[1]);
        let dz = aligned(&call.inputs[2], &axes.collapse(x.dims()));
        apply(CROSSED, &[], &[x, y, &dz], &[&call.outputs[0], &call.outputs[1]])
    }
}
