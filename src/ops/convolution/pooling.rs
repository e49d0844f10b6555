//! The maximum, mean and p-norm of each window.

use super::sliding::{CHANNELS_LAST, Geometry, Sliding, bounded, window_arguments};
use crate::array::{Array, DType, DTypes, Dims, Order, Scalar, View, ViewMut};
use crate::engine;
use crate::engine::window::{self, Pooling};
use crate::error::Result;
use crate::kernels::Params;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::elementwise::arithmetic::{ABS, ADD, SQUARE};
use crate::ops::elementwise::division::DIVIDE;
use crate::ops::reduce::totals::{ABS_POWER, ORDER_ROOT, ROOT};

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
];

const TO_MAXIMUM: &str = "The gradient of max pooling: each window's goes to its first maximum.";

const fn declare(op: Op, sliding: Sliding) -> Op {
    op.arguments(sliding.arguments).listed(Listing { ints: 4 * sliding.axes as i32 + 2, ..Listing::PLAIN })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Max,
    Mean,
    Norm,
}

impl Kind {
    fn pooling(self, sliding: Sliding, request: &Request, geometry: &Geometry) -> Result<Pooling> {
        Ok(match self {
            Self::Max => Pooling::Max,
            Self::Mean => {
                let counts_padding = sliding.choice(request, &COUNTS_PADDING, &["no", "yes"])? == 1;
                Pooling::Mean { divisor: counts_padding.then_some(geometry.taps() as f64) }
            }
            Self::Norm => Pooling::Mean { divisor: Some(1.0) },
        })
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
            Kind::Max => const { &[Operand::new("z", DTypes::VALUES).like_first()] },
            _ => const { &[Operand::new("z", DTypes::FLOATS)] },
        };
        declare(Op::new(name, doc, self), self.0)
            .inputs(const { &[Operand::new("x", DTypes::VALUES)] })
            .outputs(outputs)
    }
}

impl Operator for Pool {
    type Plan = Plan;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Plan> {
        let (&Self(sliding, kind), x) = (self, request.input(0));
        let geometry = sliding.geometry(request, sliding.acausal_padding(request)?, None, None)?;
        let pooling = kind.pooling(sliding, request, &geometry)?;
        let norm_order = sliding.own(&ORDER).map(|order| bounded(request, order, 1)).transpose()?;
        let (dtype, result) = match kind {
            Kind::Max => (x.dtype, x.dtype),
            // High powers overflow `f32` on ordinary values.
            _ if geometry.taps() > LONGEST_SINGLE_SUM || norm_order > Some(2) => (DType::F64, x.dtype.or_float()),
            _ => (x.dtype.promote(DType::F32), x.dtype.or_float()),
        };
        outputs.push(Output::new(result, geometry.output_dims(geometry.channels(x)), x.order()));
        Ok(Plan { geometry, pooling, dtype, norm_order })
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
        let room =
            |dims: &[usize]| Array::zeros(dtype, &[step].iter().chain(&dims[1..]).copied().collect::<Dims>(), Order::C);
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
            .inputs(const { &[Operand::new("x", DTypes::VALUES), Operand::new("dz", DTypes::VALUES)] })
            .outputs(const { &[Operand::new("dx", DTypes::FLOATS)] })
    }
}

impl Operator for Gradient {
    type Plan = (Pooling, Geometry);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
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
        Ok((kind.pooling(sliding, request, &geometry)?, geometry))
    }

    fn run(&self, (pooling, geometry): &Self::Plan, call: &Call) -> Result {
        let (x, gradient, result) = (&call.inputs[0], &call.inputs[1], &call.outputs[0]);
        let dtype = x.dtype.promote(gradient.dtype).promote(DType::F32);
        let &Pooling::Mean { divisor } = pooling else {
            let [x, gradient] = [x, gradient].map(|input| geometry.images(input));
            return window::max_pool_gradient(dtype, &geometry.window, &x, &gradient, &geometry.images(result));
        };
        spread_evenly(dtype, geometry, divisor, &geometry.planes(gradient), &geometry.planes(result))
    }
}

/// Every tap of a window gets the same share of its gradient.
fn spread_evenly(dtype: DType, geometry: &Geometry, divisor: Option<f64>, gradient: &View, result: &ViewMut) -> Result {
    if gradient.is_empty() {
        return engine::fill(Scalar::Signed(0), result);
    }
    let mut divisors = Array::zeros(dtype, if divisor.is_some() { &[] } else { &geometry.points[1..] }, Order::C)?;
    match divisor {
        Some(divisor) => engine::fill(Scalar::Float(divisor), &divisors.view_mut())?,
        None => window::count_taps(&geometry.window, &result.dims()[2..], &divisors.view_mut())?,
    }
    let mut shares = Array::zeros(dtype, gradient.dims(), Order::C)?;
    engine::map(&(DIVIDE.kernel)(dtype), &Params::NONE, &[gradient, &divisors.view()], &[&shares.view_mut()])?;

    let dims = geometry.column_dims(gradient.dims()[1]);
    let mut one_tap = dims.clone();
    one_tap[2..gradient.rank()].fill(1);
    window::fold(&geometry.window, &ADD, &shares.view().with_unit_axes(&one_tap).broadcast(&dims)?, result)
}
