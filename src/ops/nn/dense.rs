//! Biases, and the fully connected layer.

use super::activation::{FLOOR, RECTIFIER};
use crate::array::{ArrayType, Axes, DType, Dims, Order, View};
use crate::engine::{self, Packed};
use crate::error::Result;
use crate::kernels::Params;
use crate::kernels::gemm::{Gemm, Scaling};
use crate::ops::checks::check_dz;
use crate::ops::custom::{Argument, Call, Cost, Listing, Nature, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::elementwise::arithmetic::ADD;
use crate::ops::isolation::sparing;
use crate::ops::mapping::{sum_back, working_dtype};
use crate::ops::operands::{floats, values};
use crate::ops::results::real_like;
use crate::ops::views::{aligned, expanded, vector};
use std::sync::Arc;

const CHANNELS_FIRST: Argument = Argument::flag("channels_first", &[Source::Bool(0)]);
const TRANSPOSE_WEIGHTS: Argument = Argument::flag("transpose_weights", &[Source::Int(0)]);

pub const OPS: &[Op] = &[
    Op::new("biasadd", "x plus a bias for each channel. The channels are the last axis, or else axis 1.", &AddBias)
        .synonyms(&["bias_add"])
        .inputs(&[values("x"), values("bias")])
        .outputs(&[floats("z")])
        .arguments(&[CHANNELS_FIRST])
        .overlap_safe()
        .listed(Listing::IN_PLACE),
    Op::new("biasadd_bp", "The gradients of biasadd.", &AddBiasGradient)
        .synonyms(&["BiasAddGrad"])
        .inputs(&[values("x"), values("bias"), values("dz")])
        .outputs(&[floats("dx"), floats("dbias")])
        .arguments(&[CHANNELS_FIRST])
        .overlap_safe(),
    Op::new("xw_plus_b", "The product of two matrices, plus a bias for each column.", &Dense)
        .cost(Cost::Matrix)
        .prepares_constants()
        .inputs(&[values("x"), values("weights"), values("bias")])
        .outputs(&[floats("z")])
        .arguments(&[TRANSPOSE_WEIGHTS])
        .nature(Nature::Blockwise),
    Op::new("xw_plus_b_bp", "The gradients of xw_plus_b.", &DenseGradient)
        .cost(Cost::Matrix)
        .inputs(&[values("x"), values("weights"), values("bias"), values("dz")])
        .outputs(&[floats("dx"), floats("dweights"), floats("dbias")])
        .arguments(&[TRANSPOSE_WEIGHTS]),
    Op::new("relu_layer", "relu of xw_plus_b.", &Rectified)
        .cost(Cost::Matrix)
        .prepares_constants()
        .inputs(&[values("x"), values("weights"), values("bias")])
        .outputs(&[floats("z")])
        .arguments(FLOOR),
];

fn check_bias(bias: &ArrayType, channels: usize) -> Result {
    ensure!(
        bias.has_long_axes_of(&[channels]),
        "the bias has shape {:?}; it must be [{channels}], with a value for each channel",
        bias.dims()
    );
    Ok(())
}

/// The shape in which the bias broadcasts against x.
fn bias_dims(request: &Request) -> Result<Dims> {
    let (x, first) = (request.input(0), request.flag(&CHANNELS_FIRST)?);
    let least = 1 + usize::from(first);
    ensure!(x.rank() >= least, "x has shape {:?}; it must have rank {least} or more", x.dims());
    let axis = if first { 1 } else { x.rank() - 1 };
    check_bias(request.input(1), x.dims()[axis])?;
    Ok(Axes::one(axis).others(x.rank()).collapse(x.dims()))
}

struct AddBias;

impl Operator for AddBias {
    type Plan = Dims;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Dims> {
        outputs.push(Output::like(request.input(0), request.input(1).dtype.or_float()));
        bias_dims(request)
    }

    fn run(&self, dims: &Dims, call: &Call) -> Result {
        let (x, bias, z) = (&call.inputs[0], &call.inputs[1], &call.outputs[0]);
        let kernel = (ADD.kernel)(x.dtype.promote(bias.dtype).promote(z.dtype));
        engine::map(&kernel, &Params::NONE, &[x, &bias.with_unit_axes(dims)], &[z])
    }
}

struct AddBiasGradient;

impl Operator for AddBiasGradient {
    type Plan = Dims;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Dims> {
        check_dz(request.input(2), request.input(0).dims())?;
        outputs.extend([0, 1].map(|input| real_like(request.input(input))));
        bias_dims(request)
    }

    fn run(&self, dims: &Dims, call: &Call) -> Result {
        let (dx, dbias) = (&call.outputs[0], &call.outputs[1]);
        sparing(&[&aligned(&call.inputs[2], dx.dims())], dbias, |dz| {
            sum_back(None, &[], dz, dx.dims(), &dbias.with_unit_axes(dims))?;
            engine::copy(dz[0], dx)
        })
    }
}

struct Layer {
    transposed: bool,
    /// The shape of the result.
    dims: [usize; 2],
    /// Constant weights, for the dtype that they were packed in.
    packed: Option<(DType, Arc<Packed>)>,
}

impl Layer {
    fn of(request: &Request, transposed: bool) -> Result<Self> {
        let (x, weights) = (request.input(0).dims(), request.input(1).dims());
        let (&[rows, depth], &[first, second]) = (x, weights) else {
            bail!("x has shape {x:?} and the weights {weights:?}; both must be matrices")
        };
        let (taken, channels) = if transposed { (second, first) } else { (first, second) };
        ensure!(depth == taken, "x has {depth} columns; for weights of shape {weights:?} it must have {taken}");
        check_bias(request.input(2), channels)?;
        Ok(Self { transposed, dims: [rows, channels], packed: None })
    }

    fn packing(self, request: &Request) -> Result<Self> {
        let dtype = DType::F32.promote(request.input(0).dtype).promote(request.input(1).dtype);
        let pack = |weights: &View| Packed::new(&Gemm::for_dtype(dtype), &self.oriented(weights));
        let packed = if self.dims.iter().all(|&len| len > 1) { request.prepared(1, pack)? } else { None };
        Ok(Self { packed: packed.map(|packed| (dtype, packed)), ..self })
    }

    fn output(&self, request: &Request) -> Output {
        Output::new(request.input(0).dtype.or_float(), Dims::from_slice(&self.dims), Order::C)
    }

    /// Weights, or their gradient, with a column for each channel.
    fn oriented<'a, Access: Clone>(&self, weights: &View<'a, Access>) -> View<'a, Access> {
        if self.transposed { weights.swap_axes(0, 1) } else { weights.clone() }
    }
}

struct Dense;

impl Operator for Dense {
    type Plan = Layer;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Layer> {
        let layer = Layer::of(request, request.flag(&TRANSPOSE_WEIGHTS)?)?;
        outputs.push(layer.output(request));
        layer.packing(request)
    }

    fn run(&self, layer: &Layer, call: &Call) -> Result {
        let ([x, weights, bias], z) = ([0, 1, 2].map(|input| &call.inputs[input]), &call.outputs[0]);
        let (gemm, bias) = (Gemm::for_dtype(working_dtype(&[x, weights, z.as_input()])), vector(bias));
        let packed = layer.packed.as_ref().filter(|(dtype, _)| *dtype == gemm.dtype).map(|(_, packed)| &**packed);
        engine::matmul_plus(&gemm, [x, &layer.oriented(weights)], packed, &bias, z, Scaling::sum(1), call.epilogue)
    }
}

struct Rectified;

impl Operator for Rectified {
    /// With the floor.
    type Plan = (Layer, f64);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let layer = Layer::of(request, false)?;
        outputs.push(layer.output(request));
        Ok((layer.packing(request)?, request.float(&FLOOR[0])?))
    }

    fn run(&self, (layer, floor): &Self::Plan, call: &Call) -> Result {
        Dense.run(layer, call)?;
        RECTIFIER.run(floor, &Call { inputs: std::slice::from_ref(call.outputs[0].as_input()), ..*call })
    }
}

struct DenseGradient;

impl Operator for DenseGradient {
    type Plan = Layer;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Layer> {
        let layer = Layer::of(request, request.flag(&TRANSPOSE_WEIGHTS)?)?;
        check_dz(request.input(3), &layer.dims)?;
        outputs.extend([0, 1, 2].map(|input| real_like(request.input(input))));
        Ok(layer)
    }

    fn run(&self, layer: &Layer, call: &Call) -> Result {
        let (x, weights) = (&call.inputs[0], &layer.oriented(&call.inputs[1]));
        let dz = &expanded(&call.inputs[3], &layer.dims)?;
        let gemm = Gemm::for_dtype(working_dtype(&[x, weights, dz]));
        engine::matmul(&gemm, dz, &weights.swap_axes(0, 1), None, &call.outputs[0], Scaling::sum(0))?;
        engine::matmul(&gemm, &x.swap_axes(0, 1), dz, None, &layer.oriented(&call.outputs[1]), Scaling::sum(0))?;
        sum_back(None, &[], &[dz], &layer.dims, &call.outputs[2].with_unit_axes(&layer.dims[1..]))
    }
}
