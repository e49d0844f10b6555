//! Rectifiers that involve more than one element: with learnt slopes, and with both signs side by side.

use crate::array::{ArrayType, Dims, Layout, View};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::select;
use crate::ops::checks::check_dz;
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::elementwise::activation::LEAKY_RELU;
use crate::ops::isolation::sparing;
use crate::ops::mapping::{apply, sum_back};
use crate::ops::operands::{floats, values};
use crate::ops::results::real_like;
use crate::ops::views::{aligned, expanded};

const SHARED_AXES: Argument = Argument::ints("shared_axes", &[Source::Int(0)]);

pub const OPS: &[Op] = &[
    Op::new(
        "prelu",
        "alpha * x below 0, and x elsewhere. alpha has an element for each position along the axes of x, other than \
         the first and the shared ones. A shared axis of 0 is the last, and -1 the one before it.",
        &Parametric,
    )
    .inputs(&[values("x"), floats("alpha")])
    .outputs(&[floats("z")])
    .arguments(&[SHARED_AXES])
    .overlap_safe()
    .listed(Listing::IN_PLACE),
    Op::new("prelu_bp", "The gradients of prelu.", &ParametricGradient)
        .inputs(&[values("x"), floats("alpha"), floats("dz")])
        .outputs(&[floats("dx"), floats("dalpha")])
        .arguments(&[SHARED_AXES])
        .overlap_safe()
        .listed(Listing::IN_PLACE),
    Op::new("crelu", "relu(x) and relu(-x), joined along the last axis.", &Concatenated)
        .inputs(&[floats("x")])
        .outputs(&[floats("z")])
        .overlap_safe(),
    Op::new("crelu_bp", "The gradient of crelu.", &ConcatenatedGradient)
        .inputs(&[floats("x"), floats("dz")])
        .outputs(&[floats("dx")])
        .overlap_safe(),
];

formulas! {
    THROUGH_SLOPE: reals = |x, alpha, dz| select(x < 0.0, alpha * dz, dz);
    OF_SLOPE: reals = |x, dz| select(x < 0.0, x * dz, 0.0);
    SIGNED_PART: reals = |x; sign| select(x * sign <= 0.0, 0.0, x * sign);
    BY_SIGN: reals = |x, if_positive, if_negative| select(x > 0.0, if_positive, select(x < 0.0, -if_negative, 0.0));
}

struct Parametric;

impl Operator for Parametric {
    /// The shape in which alpha broadcasts against x.
    type Plan = Dims;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Dims> {
        let (x, alpha) = (request.input(0), request.input(1));
        ensure!(x.rank() > 1, "x has shape {:?}; it must have rank 2 or more", x.dims());
        let (mut dims, last) = (Dims::from_slice(&x.dims()[1..]), x.rank() as i64 - 1);
        for listed in request.axis_list(&SHARED_AXES)? {
            let axis = if listed <= 0 { listed + last } else { listed };
            ensure!(
                (1..=last).contains(&axis),
                "shared axis {listed} is out of range; it must be from {} to {last}",
                1 - last
            );
            dims[axis as usize - 1] = 1;
        }
        ensure!(
            alpha.len() == dims.iter().product::<usize>(),
            "alpha has shape {:?}; it must have as many elements as shape {dims:?}",
            alpha.dims()
        );
        outputs.push(real_like(x));
        Ok(dims)
    }

    fn run(&self, dims: &Dims, call: &Call) -> Result {
        engine::read_as(&call.inputs[1], dims, |alpha| {
            apply(LEAKY_RELU, &[], &[&call.inputs[0], alpha], &[&call.outputs[0]])
        })
    }
}

struct ParametricGradient;

impl Operator for ParametricGradient {
    type Plan = Dims;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Dims> {
        let dims = Parametric.plan(request, outputs)?;
        check_dz(request.input(2), request.input(0).dims())?;
        outputs.push(real_like(request.input(1)));
        Ok(dims)
    }

    fn run(&self, dims: &Dims, call: &Call) -> Result {
        let (x, dx, dalpha) = (&call.inputs[0], &call.outputs[0], &call.outputs[1]);
        sparing(&[x, &call.inputs[1], &aligned(&call.inputs[2], x.dims())], dalpha, |inputs| {
            let (x, dz) = (inputs[0], inputs[2]);
            engine::write_as(dalpha, dims, |dalpha| sum_back(Some(OF_SLOPE), &[], &[x, dz], x.dims(), dalpha))?;
            engine::read_as(inputs[1], dims, |alpha| apply(THROUGH_SLOPE, &[], &[x, alpha, dz], &[dx]))
        })
    }
}

/// The shape of crelu's result.
fn doubled(x: &ArrayType) -> Result<Dims> {
    let mut dims = Dims::from_slice(x.dims());
    let Some(last) = dims.last_mut() else { bail!("x has shape []; it must have rank 1 or more") };
    *last *= 2;
    Layout::dense(&dims, x.order())?;
    Ok(dims)
}

fn halves<'a, Access>(view: &View<'a, Access>) -> [View<'a, Access>; 2] {
    let last = view.rank() - 1;
    let half = view.dims()[last] / 2;
    [view.narrow(last, 0..half), view.narrow(last, half..2 * half)]
}

struct Concatenated;

impl Operator for Concatenated {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let x = request.input(0);
        outputs.push(Output::new(x.dtype, doubled(x)?, x.order()));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        sparing(&[x], z, |x| {
            let [positive, negative] = halves(z);
            apply(SIGNED_PART, &[1.0], x, &[&positive])?;
            apply(SIGNED_PART, &[-1.0], x, &[&negative])
        })
    }
}

struct ConcatenatedGradient;

impl Operator for ConcatenatedGradient {
    type Plan = Dims;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Dims> {
        let dims = doubled(request.input(0))?;
        check_dz(request.input(1), &dims)?;
        outputs.push(real_like(request.input(0)));
        Ok(dims)
    }

    fn run(&self, dims: &Dims, call: &Call) -> Result {
        let [positive, negative] = halves(&expanded(&call.inputs[1], dims)?);
        apply(BY_SIGN, &[], &[&call.inputs[0], &positive, &negative], &[&call.outputs[0]])
    }
}
