//! Activation functions of one element, and their gradients.

use crate::array::{DType, View};
use crate::engine::{self, BlockKernel};
use crate::error::Result;
use crate::kernels::formula::{Formula, formulas};
use crate::kernels::{Kernel, Params, select};
use crate::ops::checks::check_dz;
use crate::ops::custom::{Argument, Call, Listing, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::elementwise::Unary;
use crate::ops::elementwise::activation::{
    ELU, HARD_SIGMOID, HARD_TANH, LEAKY_RELU, RATIONAL_TANH, RECTIFIED_TANH, RELU, RELU6, SELU, SELU_ALPHA, SELU_SCALE,
    SOFTPLUS, SOFTSIGN, rational_slope, sigmoid_slope,
};
use crate::ops::elementwise::arithmetic::CUBE;
use crate::ops::mapping::{apply, as_applied};
use crate::ops::operands::{floats, values};
use crate::ops::results::real_like;
use crate::ops::views::aligned;

pub const FLOOR: &[Argument] = &[Argument::float("floor", &[Source::Float(0)]).or(0.0)];
const THRESHOLD: &[Argument] = &[Argument::float("threshold", &[Source::Float(0)]).or(0.0)];
const SLOPE: &[Argument] = &[Argument::float("slope", &[Source::Float(0)]).or(0.01)];
const ALPHA: &[Argument] = &[Argument::float("alpha", &[Source::Float(0)]).or(1.0)];

pub const RECTIFIER: Tunable = Tunable::same(RELU, FLOOR);

const ONE_FLOAT: Listing = Listing { floats: 1, ..Listing::IN_PLACE };
const ANY_FLOATS: Listing = Listing { floats: -2, ..Listing::IN_PLACE };

pub const OPS: &[Op] = &[
    RECTIFIER.op("relu", "x, raised to the floor.").listed(ONE_FLOAT),
    Gradient(IF_ABOVE, FLOOR).op("relu_bp", "The gradient of relu; 0 at the floor.").synonyms(&["ReluGrad"]),
    Tunable::same(RELU6, FLOOR).op("relu6", "x, raised to the floor and lowered to 6.").listed(ONE_FLOAT),
    Gradient(OF_RELU6, FLOOR).op("relu6_bp", "The gradient of relu6; 0 at the floor and at 6."),
    Tunable::real(THRESHOLDED, THRESHOLD).op("thresholdedrelu", "0 up to the threshold, and x above it."),
    Gradient(IF_ABOVE, THRESHOLD).op("thresholdedrelu_bp", "The gradient of thresholdedrelu."),
    Tunable::real(LEAKY_RELU, SLOPE).op("lrelu", "slope * x below 0, and x elsewhere.").listed(ANY_FLOATS),
    Gradient(OF_LEAKY_RELU, SLOPE).op("lrelu_bp", "The gradient of lrelu.").listed(ANY_FLOATS),
    Tunable::real(ELU, ALPHA).op("elu", "alpha * (exp(x) - 1) below 0, and x elsewhere.").listed(ANY_FLOATS),
    Gradient(OF_ELU, ALPHA).op("elu_bp", "The gradient of elu.").listed(ANY_FLOATS),
    Unary::Real(SELU).op("selu", "1.0507 times elu with an alpha of 1.6733."),
    Gradient(OF_SELU, &[]).op("selu_bp", "The gradient of selu."),
    Unary::Same(CUBE).op("cube", "x * x * x."),
    Gradient(OF_CUBE, &[]).op("cube_bp", "The gradient of cube."),
    Gradient(OF_SIGMOID, &[]).op("sigmoid_bp", "The gradient of sigmoid."),
    Unary::Real(HARD_SIGMOID).op("hardsigmoid", "0.2 * x + 0.5, clipped to between 0 and 1."),
    Gradient(OF_HARD_SIGMOID, &[]).op("hardsigmoid_bp", "The gradient of hardsigmoid."),
    Unary::Real(SOFTPLUS).op("softplus", "log(1 + exp(x)), without overflow."),
    Gradient(OF_SOFTPLUS, &[]).op("softplus_bp", "The gradient of softplus.").synonyms(&["SoftplusGrad"]),
    Unary::Real(SOFTSIGN).op("softsign", "x / (1 + abs(x))."),
    Gradient(OF_SOFTSIGN, &[]).op("softsign_bp", "The gradient of softsign.").synonyms(&["SoftsignGrad"]),
    Gradient(OF_TANH, &[]).op("tanh_bp", "The gradient of tanh.").synonyms(&["TanhGrad"]),
    Unary::Real(HARD_TANH).op("hardtanh", "x, clipped to between -1 and 1."),
    Gradient(OF_HARD_TANH, &[]).op("hardtanh_bp", "The gradient of hardtanh."),
    Unary::Real(RECTIFIED_TANH).op("rectifiedtanh", "tanh(x), raised to 0."),
    Gradient(OF_RECTIFIED_TANH, &[]).op("rectifiedtanh_bp", "The gradient of rectifiedtanh."),
    Unary::Real(RATIONAL_TANH).op("rationaltanh", "A rational approximation of 1.7159 * tanh(2 * x / 3)."),
    Gradient(OF_RATIONAL_TANH, &[]).op("rationaltanh_bp", "The gradient of rationaltanh."),
];

formulas! {
    pub THRESHOLDED: reals = |x, threshold| select(x <= threshold, 0.0, x);

    pub IF_ABOVE: reals = |x, dz; threshold| select(x > threshold, dz, 0.0);
    OF_RELU6: reals = |x, dz; floor| select((x > floor) & (x < 6.0), dz, 0.0);
    pub OF_LEAKY_RELU: reals = |x, dz; slope| select(x < 0.0, slope * dz, dz);
    pub OF_ELU: reals, Polynomial = |x, dz; alpha| select(x >= 0.0, dz, alpha * x.at_most(0.0).exp_nonpositive() * dz);
    OF_SELU: reals, Polynomial = |x, dz|
        dz * select(x > 0.0, SELU_SCALE, x.at_most(0.0).exp_nonpositive() * (SELU_SCALE * SELU_ALPHA));
    OF_CUBE: reals = |x, dz| 3.0 * x * x * dz;
    pub OF_SIGMOID: reals, Polynomial = |x, dz| dz * sigmoid_slope(x);
    pub OF_HARD_SIGMOID: reals = |x, dz| select(x.abs() > 2.5, 0.0, dz * 0.2);
    pub OF_SOFTPLUS: reals, Polynomial = |x, dz| dz * x.sigmoid();
    pub OF_SOFTSIGN: reals, Polynomial = |x, dz| dz * (1.0 / (x.abs() + 1.0)).square();
    pub OF_TANH: reals, Polynomial = |x, dz| dz * (sigmoid_slope(x + x) * 4.0);
    OF_HARD_TANH: reals = |x, dz| select(x.abs() <= 1.0, dz, 0.0);
    OF_RECTIFIED_TANH: reals, Polynomial = |x, dz| select(x > 0.0, dz * (sigmoid_slope(x + x) * 4.0), 0.0);
    OF_RATIONAL_TANH: doubles, Polynomial = |x, dz| dz * rational_slope(x);
}

/// An activation whose formula takes its one argument as a second input.
pub struct Tunable {
    formula: Formula,
    arguments: &'static [Argument],
    /// Integers compute as floats.
    real: bool,
}

impl Tunable {
    const fn same(formula: Formula, arguments: &'static [Argument]) -> Self {
        Self { formula, arguments, real: false }
    }

    const fn real(formula: Formula, arguments: &'static [Argument]) -> Self {
        Self { formula, arguments, real: true }
    }

    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let outputs: &[Operand] = if self.real { const { &[floats("z")] } } else { const { &[values("z")] } };
        let op = Op::new(name, doc, self).inputs(const { &[values("x")] }).outputs(outputs);
        op.arguments(self.arguments).overlap_safe().listed(Listing::IN_PLACE)
    }

    fn kernel(&self, x: DType) -> Kernel {
        (self.formula.kernel)(if self.real && !x.is_float() { DType::F64 } else { x })
    }
}

impl Operator for Tunable {
    type Plan = f64;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<f64> {
        let x = request.input(0);
        outputs.push(if self.real { real_like(x) } else { Output::like(x, x.dtype) });
        request.float(&self.arguments[0])
    }

    fn run(&self, &value: &f64, call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        let kernel = self.kernel(x.dtype);
        // In the kernel's own dtype, the argument leaves dense operands on the engine's shortest path.
        let (single, double) = ([value as f32], [value]);
        let argument = if kernel.input == DType::F32 { View::of_slice(&single) } else { View::of_slice(&double) };
        engine::map(&kernel, &Params::NONE, &[x, &aligned(&argument, x.dims())], &[z])
    }

    fn block_kernel(&self, &value: &f64, request: &Request) -> Option<BlockKernel> {
        Some(BlockKernel { constant: Some(value), ..self.kernel(request.input(0).dtype).into() })
    }
}

/// A formula of x and dz, and the arguments that are its parameters: none or one.
struct Gradient(Formula, &'static [Argument]);

impl Gradient {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let op = Op::new(name, doc, self).inputs(const { &[values("x"), floats("dz")] });
        op.outputs(const { &[floats("dx")] }).arguments(self.1).overlap_safe().listed(Listing::IN_PLACE)
    }
}

impl Operator for Gradient {
    type Plan = f64;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<f64> {
        check_dz(request.input(1), request.input(0).dims())?;
        outputs.push(real_like(request.input(0)));
        self.1.first().map_or(Ok(0.0), |argument| request.float(argument))
    }

    fn run(&self, &value: &f64, call: &Call) -> Result {
        let x = &call.inputs[0];
        apply(self.0, &[value], &[x, &aligned(&call.inputs[1], x.dims())], &[&call.outputs[0]])
    }

    fn block_kernel(&self, &value: &f64, request: &Request) -> Option<BlockKernel> {
        as_applied(self.0, &[value], request)
    }
}
