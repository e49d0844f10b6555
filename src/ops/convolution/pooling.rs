//! The maximum, mean and p-norm of each window.

use super::sliding::{CHANNELS_LAST, Geometry, Sliding, at_least, window_arguments};
use crate::array::{Array, DType, Order, Scalar, View, ViewMut};
use crate::engine;
use crate::engine::window::{self, Pooling};
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::{Params, select};
use crate::ops::custom::{Argument, Call, Cost, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::elementwise::arithmetic::{ABS, MULTIPLY, SQUARE};
use crate::ops::elementwise::division::DIVIDE;
use crate::ops::mapping::apply;
use crate::ops::operands::{floats, values};
use crate::ops::reduce::totals::{ABS_POWER, ORDER_ROOT, ROOT};
use crate::ops::results::stacked;

const KERNEL: Argument = Argument::int("kernel", &[]);
const COUNTS_PADDING: Argument = Argument::int("counts_padding", &[]).or(0.0);
const ORDER: Argument = Argument::int("order", &[]).or(2.0);

/// Longer running sums lose too much in `f32`.
const LONGEST_SINGLE_SUM: usize = 64;

// Max pooling leaves unused the place of the other kinds' own argument.
const MAX_2D: Sliding = Sliding {
    axes: 2,
    arguments: window_arguments!("height", "width"; KERNEL; Argument { sources: &[Source::Int(10)], ..CHANNELS_LAST }),
};
const MEAN_2D: Sliding =
    Sliding { axes: 2, arguments: window_arguments!("height", "width"; KERNEL; COUNTS_PADDING, CHANNELS_LAST) };
const NORM_2D: Sliding =
    Sliding { axes: 2, arguments: window_arguments!("height", "width"; KERNEL; ORDER, CHANNELS_LAST) };
const MAX_3D: Sliding = Sliding {
    axes: 3,
    arguments: window_arguments!("depth", "height", "width"; KERNEL; Argument { sources: &[Source::Int(14)], ..CHANNELS_LAST }),
};
const MEAN_3D: Sliding = Sliding {
    axes: 3,
    arguments: window_arguments!("depth", "height", "width"; KERNEL; COUNTS_PADDING, CHANNELS_LAST),
};

pub const OPS: &[Op] = &[
    Pool(MAX_2D, Kind::Max)
        .op("maxpool2d", "The maximum of each window. padding_mode is 0 (explicit) or 1 (same).")
        .synonyms(&["MaxPool2D", "MaxPool", "maxpool"])
        .listed(Listing { ints: 9, ..Listing::PLAIN }),
    Pool(MAX_3D, Kind::Max).op("maxpool3dnew", "As maxpool2d, along three axes."),
    Pool(MEAN_2D, Kind::Mean)
        .op("avgpool2d", "The mean of each window, over all its elements if counts_padding, else those in the image.")
        .synonyms(&["AvgPool2D", "AvgPool", "avgpool"]),
    Pool(MEAN_3D, Kind::Mean).op("avgpool3dnew", "As avgpool2d, along three axes."),
    Pool(NORM_2D, Kind::Norm).op("pnormpool2d", "The p-norm of each window, for a whole order p.").synonyms(&[
        "PnormPool2D",
        "PnormPool",
        "pnormpool",
    ]),
    Gradient(MAX_2D, Kind::Max).op("maxpool2d_bp", TO_MAXIMUM).synonyms(&["MaxPool2D_bp", "MaxPool_bp"]),
    Gradient(MAX_3D, Kind::Max).op("maxpool3dnew_bp", TO_MAXIMUM),
    Gradient(MEAN_2D, Kind::Mean).op("avgpool2d_bp", "The gradient of avgpool2d."),
    Gradient(MEAN_3D, Kind::Mean).op("avgpool3dnew_bp", "The gradient of avgpool3dnew."),
    Gradient(NORM_2D, Kind::Norm)
        .op("pnormpool2d_bp", "The gradient of pnormpool2d; 0 for a window of zeros.")
        .listed(Listing { floats: 1, ..Listing::ints(10) }),
];

const TO_MAXIMUM: &str = "The gradient of max pooling: each window's goes to its first maximum.";

const fn declare(op: Op, sliding: Sliding) -> Op {
    op.cost(Cost::Quadratic)
        .arguments(sliding.arguments)
        .listed(Listing { ints: 4 * sliding.axes as i32 + 2, ..Listing::PLAIN })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Max,
    Mean,
    Norm,
}

formulas! {
    OVER_ROOT: reals, Polynomial = |dz, sum| select(sum == 0.0, 0.0, dz / sum.sqrt());
    NORM_SHARE: doubles, Scalar = |dz, sum; order| select(sum == 0.0, 0.0, dz * sum.pow(1.0 / order - 1.0));
    NORM_SLOPE: doubles, Scalar = |share, x; order| share * select((x == 0.0) | x.is_nan(), x, x.abs().pow(order - 1.0).copysign(x));
}

/// The dtype in which to add up so many terms.
pub fn summing_dtype(dtype: DType, terms: usize) -> DType {
    dtype.promote(if terms > LONGEST_SINGLE_SUM { DType::F64 } else { DType::F32 })
}

impl Kind {
    /// `dtype` is the least to compute in.
    fn plan(self, sliding: Sliding, request: &Request, geometry: Geometry, dtype: DType) -> Result<Plan> {
        let pooling = match self {
            Self::Max => Pooling::Max,
            Self::Mean => {
                let counts_padding = sliding.choice(request, &COUNTS_PADDING, &["no", "yes"])? == 1;
                Pooling::Mean { divisor: counts_padding.then_some(geometry.taps() as f64) }
            }
            Self::Norm => Pooling::Mean { divisor: Some(1.0) },
        };
        let norm_order = sliding.own(&ORDER).map(|order| at_least(request, order, 1)).transpose()?;
        // High powers overflow `f32` on ordinary values.
        Ok(Plan { geometry, pooling, dtype: if norm_order > Some(2) { DType::F64 } else { dtype }, norm_order })
    }
}

struct Pool(Sliding, Kind);

struct Plan {
    geometry: Geometry,
    pooling: Pooling,
    dtype: DType,
    norm_order: Option<usize>,
}

impl Pool {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let outputs: &[Operand] = match self.1 {
            Kind::Max => const { &[values("z").like_first()] },
            _ => const { &[floats("z")] },
        };
        declare(Op::new(name, doc, self), self.0).inputs(const { &[values("x")] }).outputs(outputs)
    }
}

impl Operator for Pool {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (&Self(sliding, kind), x) = (self, request.input(0));
        let geometry = sliding.geometry(request, sliding.acausal_padding(request)?, None, None)?;
        let (dtype, result) = match kind {
            Kind::Max => (x.dtype, x.dtype),
            _ => (summing_dtype(x.dtype, geometry.taps()), x.dtype.or_float()),
        };
        outputs.push(Output::new(result, geometry.output_dims(geometry.channels(x)), x.order()));
        kind.plan(sliding, request, geometry, dtype)
    }

    fn run(&self, &Plan { ref geometry, pooling, dtype, norm_order }: &Plan, call: &Call) -> Result {
        let (x, z) = (geometry.images(&call.inputs[0]), geometry.images(&call.outputs[0]));
        let Some(order) = norm_order else { return window::pool(pooling, dtype, &geometry.window, &x, &z) };

        let (power, root) = match order {
            1 => (ABS, ABS),
            2 => (SQUARE, ROOT),
            _ => (ABS_POWER, ORDER_ROOT),
        };
        let (power, root) = ((power.kernel)(dtype), (root.kernel)(dtype));
        // The power takes the order as its first parameter, and the root as its second.
        let params = Params::new(&power, [Scalar::Float(order as f64); 2]);
        // A few images at a time, so that the powers and their sums stay small.
        let (batch, step) = (x.dims()[0], ((1 << 18) / (x.len().max(z.len()) / x.dims()[0])).clamp(1, x.dims()[0]));
        let room = |dims: &[usize]| Array::zeros(dtype, &stacked(step, &dims[1..]), Order::C);
        let (mut powers, mut sums) = (room(x.dims())?, room(z.dims())?);
        (0..batch).step_by(step).try_for_each(|start| {
            let images = start..batch.min(start + step);
            let [powers, sums] = [&mut powers, &mut sums].map(|array| array.view_mut().narrow(0, 0..images.len()));
            engine::map(&power, &params, &[&x.narrow(0, images.clone())], &[&powers])?;
            window::pool(pooling, dtype, &geometry.window, powers.as_input(), &sums)?;
            engine::map(&root, &params, &[sums.as_input()], &[&z.narrow(0, images)])
        })
    }
}

struct Gradient(Sliding, Kind);

impl Gradient {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        declare(Op::new(name, doc, self), self.0)
            .inputs(const { &[values("x"), values("dz")] })
            .outputs(const { &[floats("dx")] })
    }
}

impl Operator for Gradient {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (&Self(sliding, kind), x, gradient) = (self, request.input(0), request.input(1));
        sliding.check_rank("dz", gradient)?;
        // As in libnd4j, the gradient's shape says how many windows there are.
        let geometry = sliding.geometry(request, sliding.acausal_padding(request)?, None, Some(gradient))?;
        let expected = geometry.output_dims(geometry.channels(x));
        ensure!(
            gradient.has_dims(&expected),
            "dz has shape {:?}; with x's batch and channels it must be {expected:?}",
            gradient.dims()
        );
        outputs.push(Output::like(x, gradient.dtype.or_float()));
        kind.plan(sliding, request, geometry, x.dtype.promote(gradient.dtype).promote(DType::F32))
    }

    fn run(&self, plan: &Plan, call: &Call) -> Result {
        let (x, dz, dx, geometry) = (&call.inputs[0], &call.inputs[1], &call.outputs[0], &plan.geometry);
        match (plan.norm_order, plan.pooling) {
            _ if dz.is_empty() => engine::fill(Scalar::Signed(0), dx),
            (Some(order), _) => plan.norm_gradient(order, x, dz, dx),
            (None, Pooling::Mean { divisor }) => plan.mean_gradient(divisor, dz, dx),
            (None, Pooling::Max) => {
                let [x, dz] = [x, dz].map(|input| geometry.images(input));
                window::max_pool_gradient(plan.dtype, &geometry.window, &x, &dz, &geometry.images(dx))
            }
        }
    }
}

impl Plan {
    /// Every tap of a window gets the same share of its gradient.
    fn mean_gradient(&self, divisor: Option<f64>, dz: &View, dx: &ViewMut) -> Result {
        let (geometry, dx) = (&self.geometry, self.geometry.images(dx));
        let (lengths, counts) = (&dx.dims()[1..dx.rank() - 1], &geometry.points[1..]);
        let is_whole = |axis: usize| geometry.window[axis].stays_within(lengths[axis], counts[axis]);
        if let Some(divisor) = divisor.or((0..counts.len()).all(is_whole).then_some(geometry.taps() as f64)) {
            return window::spread(divisor, self.dtype, &geometry.window, &geometry.images(dz), &dx);
        }
        let mut divisors = Array::zeros(self.dtype, counts, Order::C)?;
        window::count_taps(&geometry.window, lengths, &divisors.view_mut())?;
        let mut shares = Array::recycled(self.dtype, dz.dims(), dz.order())?;
        apply(DIVIDE, &[], &[&geometry.planes(dz), &divisors.view()], &[&geometry.planes(&shares.view_mut())])?;
        window::spread(1.0, self.dtype, &geometry.window, &geometry.images(&shares.view()), &dx)
    }

    fn norm_gradient(&self, order: usize, x: &View, dz: &View, dx: &ViewMut) -> Result {
        let [power, share, slope] =
            if order == 2 { [SQUARE, OVER_ROOT, MULTIPLY] } else { [ABS_POWER, NORM_SHARE, NORM_SLOPE] };
        let (window, order) = (&self.geometry.window, [order as f64]);
        let [terms, sums] = [x, dz].map(|like| Array::recycled(self.dtype, like.dims(), like.order()));
        let (mut terms, mut sums) = (terms?, sums?);
        let (terms, sums) = (terms.view_mut(), sums.view_mut());
        let [term_images, sum_images] = [&terms, &sums].map(|view| self.geometry.images(view));
        apply(power, &order, &[x], &[&terms])?;
        window::pool(self.pooling, self.dtype, window, term_images.as_input(), &sum_images)?;
        apply(share, &order, &[dz, sums.as_input()], &[&sums])?;
        window::spread(1.0, self.dtype, window, sum_images.as_input(), &term_images)?;
        apply(slope, &order, &[terms.as_input(), x], &[dx])
    }
}
