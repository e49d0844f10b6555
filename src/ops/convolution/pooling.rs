//! The maximum, mean and p-norm of each window.

use super::sliding::{CHANNELS_LAST, Geometry, Padding, Sliding, bounded, window_arguments};
use crate::array::{Array, DType, DTypes, Dims, Order, Scalar};
use crate::engine;
use crate::engine::window::{self, Pooling};
use crate::error::Result;
use crate::kernels::Params;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::elementwise::arithmetic::{ABS, SQUARE};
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
    MaxGradient(MAX_2D).op("maxpool2d_bp").synonyms(&["MaxPool2D_bp", "MaxPool_bp"]),
    MaxGradient(MAX_3D).op("maxpool3dnew_bp"),
];

const fn declare(op: Op, sliding: Sliding) -> Op {
    op.arguments(sliding.arguments).listed(Listing { ints: 4 * sliding.axes as i32 + 2, ..Listing::PLAIN })
}

/// libnd4j's pooling has no causal mode, and takes that number to mean the same one.
fn padding(sliding: Sliding, request: &Request) -> Result<Padding> {
    Ok(if sliding.padding(request)? == Padding::Explicit { Padding::Explicit } else { Padding::Same })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Max,
    Mean,
    Norm,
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
        let geometry = sliding.geometry(request, padding(sliding, request)?, None, None)?;
        let pooling = match kind {
            Kind::Max => Pooling::Max,
            Kind::Mean => {
                let counts_padding = sliding.choice(request, &COUNTS_PADDING, &["no", "yes"])? == 1;
                Pooling::Mean { divisor: counts_padding.then_some(geometry.taps() as f64) }
            }
            Kind::Norm => Pooling::Mean { divisor: Some(1.0) },
        };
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

struct MaxGradient(Sliding);

impl MaxGradient {
    const fn op(&'static self, name: &'static str) -> Op {
        let doc = "The gradient of max pooling: each window's goes to its first maximum.";
        declare(Op::new(name, doc, self), self.0)
            .inputs(const { &[Operand::new("x", DTypes::VALUES), Operand::new("gradient", DTypes::VALUES)] })
            .outputs(const { &[Operand::new("x_gradient", DTypes::FLOATS)] })
    }
}

impl Operator for MaxGradient {
    type Plan = Geometry;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Geometry> {
        let (&Self(sliding), x, gradient) = (self, request.input(0), request.input(1));
        sliding.check_rank("gradient", gradient)?;
        // As in libnd4j, the gradient's shape says how many windows there are.
        let geometry = sliding.geometry(request, padding(sliding, request)?, None, Some(gradient))?;
        let expected = geometry.output_dims(geometry.channels(x));
        ensure!(
            gradient.has_dims(&expected),
            "gradient has shape {:?}; with x's batch and channels it must be {expected:?}",
            gradient.dims()
        );
        outputs.push(Output::like(x, gradient.dtype.or_float()));
        Ok(geometry)
    }

    fn run(&self, geometry: &Geometry, call: &Call) -> Result {
        let [x, gradient] = [0, 1].map(|input| geometry.images(&call.inputs[input]));
        let dtype = x.dtype.promote(gradient.dtype).promote(DType::F32);
        window::max_pool_gradient(dtype, &geometry.window, &x, &gradient, &geometry.images(&call.outputs[0]))
    }
}
