//! Softmax and its logarithm along one axis, and their gradients.

use crate::array::{Axes, DType, resolve_axis};
use crate::engine;
use crate::error::Result;
use crate::kernels::Params;
use crate::kernels::formula::formulas;
use crate::kernels::softmax::{self, LineKernel};
use crate::ops::checks::check_dz;
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::floats;
use crate::ops::reduce::totals::{MAX, SUM};
use crate::ops::views::expanded;

const AXIS: Argument = Argument::int("axis", &[Source::Int(0)]).or(-1.0);

pub const OPS: &[Op] = &[
    forward("softmax", "The exponentials of x, scaled to sum to 1 along an axis.", &Softmax),
    forward("log_softmax", "The logarithm of softmax, without overflow or underflow.", &ByLines(softmax::log_kernel)),
    backward("softmax_bp", "The gradient of softmax.", &ByLines(softmax::gradient_kernel)),
    backward("log_softmax_bp", "The gradient of log_softmax.", &ByLines(softmax::log_gradient_kernel)),
];

const fn forward(name: &'static str, doc: &'static str, steps: &'static impl Operator) -> Op {
    Op::new(name, doc, steps)
        .inputs(const { &[floats("x")] })
        .outputs(const { &[floats("z").like_first()] })
        .arguments(&[AXIS])
        .overlap_safe()
        .listed(Listing::IN_PLACE)
}

const fn backward(name: &'static str, doc: &'static str, steps: &'static ByLines) -> Op {
    forward(name, doc, steps).inputs(const { &[floats("x"), floats("dz")] }).outputs(const { &[floats("dx")] })
}

formulas! {
    EXP_BELOW: reals, Polynomial = |x, max| (x - max).exp_nonpositive();
    SHARE: reals, Polynomial = |x, max, sum| (x - max).exp_nonpositive() / sum;
}

/// A kernel of x, or of x and dz.
struct ByLines(fn(DType) -> LineKernel);

impl Operator for ByLines {
    type Plan = (LineKernel, usize);

    #[inline]
    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let x = request.input(0);
        let mut kernel = self.0(x.dtype);
        if kernel.inputs > 1 {
            check_dz(request.input(1), x.dims())?;
            kernel = self.0(x.dtype.promote(request.input(1).dtype));
        }
        outputs.push(Output::like(x, x.dtype));
        Ok((kernel, resolve_axis(request.int(&AXIS)?, x.rank().max(1))?))
    }

    #[inline]
    fn run(&self, (kernel, axis): &Self::Plan, call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        let dims = if x.rank() == 0 { &[1] } else { x.dims() };
        engine::write_as(z, dims, |z| {
            engine::read_as(x, dims, |x| match kernel.inputs {
                1 => engine::map_lines(kernel, &[x], *axis, z),
                _ => engine::map_lines(kernel, &[x, &expanded(&call.inputs[1], dims)?], *axis, z),
            })
        })
    }
}

struct Softmax;

impl Operator for Softmax {
    type Plan = (LineKernel, usize);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        ByLines(softmax::kernel).plan(request, outputs)
    }

    fn run(&self, plan @ &(_, axis): &Self::Plan, call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        match x.dims().get(axis) {
            None | Some(..=engine::MAX_LINE) => ByLines(softmax::kernel).run(plan, call),
            // A line too long for any cache takes three passes, which threads can share.
            Some(_) => {
                let (axes, dtype) = (Axes::one(axis), x.dtype.promote(DType::F32));
                let maxima = MAX.to_array(&[x], axes, dtype)?;
                let sums = SUM.of(EXP_BELOW).to_array(&[x, &maxima.view().broadcast(x.dims())?], axes, dtype)?;
                engine::map(&(SHARE.kernel)(dtype), &Params::NONE, &[x, &maxima.view(), &sums.view()], &[z])
            }
        }
    }
}
