//! Scaling to a mean of 0 and a deviation of 1.

use crate::array::{Array, Axes, DType, DTypes, View};
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::select;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Outputs, Request, Source};
use crate::ops::elementwise::operands::{aligned, apply, check_dz, floats, real_like, values, working_dtype};
use crate::ops::reduce::operator::{AXES, INPUTS, axes_of};
use crate::ops::reduce::statistics::{DEVIATION, MEAN};

const AXES_AS_INTS: Argument = Argument::ints("axes", &[Source::Int(0)]);

pub const OPS: &[Op] = &[
    Op::new(
        "standardize",
        "x less its mean, over its uncorrected deviation, along the axes; 0 where the deviation is 0.",
        &Standardise,
    )
    .inputs(INPUTS)
    .outputs(&[floats("z")])
    .arguments(&[AXES])
    .overlap_safe()
    .listed(Listing { in_place: true, ..Listing::ANY_INTS }),
    Op::new("standardize_bp", "The gradient of standardize. Three inputs are x, the axes and dz.", &Gradient)
        .inputs(&[values("x"), Operand::new("dz", DTypes::NUMBERS), floats("dz_after_axes").optional()])
        .outputs(&[floats("dx")])
        .arguments(&[AXES_AS_INTS])
        .overlap_safe()
        .listed(Listing::ANY_INTS),
];

formulas! {
    SCORE: reals, Polynomial = |x, mean, deviation| select(deviation == 0.0, 0.0, (x - mean) / deviation);
    COVARIATION: reals = |x, dz, mean| (x - mean) * dz;
    SLOPE: reals, Polynomial = |x, dz, mean, deviation, mean_dz, covariance| {
        let scale = 1.0 / deviation;
        select(deviation == 0.0, 0.0, (dz - mean_dz - (x - mean) * scale * (covariance * scale)) * scale)
    };
}

fn mean_and_deviation(x: &View, axes: Axes, dtype: DType) -> Result<[Array; 2]> {
    Ok([MEAN.to_array(&[x], axes, dtype)?, DEVIATION.to_array(&[x], axes, dtype)?])
}

struct Standardise;

impl Operator for Standardise {
    type Plan = Axes;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Axes> {
        outputs.push(real_like(request.input(0)));
        axes_of(request, &AXES)
    }

    fn run(&self, &axes: &Axes, call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        let [mean, deviation] = mean_and_deviation(x, axes, working_dtype(&[x, z.as_input()]))?;
        apply(SCORE, &[], &[x, &mean.view(), &deviation.view()], &[z])
    }
}

struct Gradient;

impl Operator for Gradient {
    /// The axes, and which input is dz.
    type Plan = (Axes, usize);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<(Axes, usize)> {
        let (list, dz) = if request.input_count() > 2 { (&AXES, 2) } else { (&AXES_AS_INTS, 1) };
        check_dz(request.input(dz), request.input(0).dims())?;
        outputs.push(real_like(request.input(0)));
        Ok((axes_of(request, list)?, dz))
    }

    fn run(&self, &(axes, dz): &(Axes, usize), call: &Call) -> Result {
        let (x, dx) = (&call.inputs[0], &call.outputs[0]);
        let dz = &aligned(&call.inputs[dz], x.dims()).broadcast(x.dims())?;
        let dtype = working_dtype(&[x, dz, dx.as_input()]);
        let [mean, deviation] = mean_and_deviation(x, axes, dtype)?;
        let mean_dz = MEAN.to_array(&[dz], axes, dtype)?;
        let covariance = MEAN.of(COVARIATION).to_array(&[x, dz, &mean.view().broadcast(x.dims())?], axes, dtype)?;
        apply(SLOPE, &[], &[x, dz, &mean.view(), &deviation.view(), &mean_dz.view(), &covariance.view()], &[dx])
    }
}
