//! What products and convolutions of codes share: weights with one scale or one for each output, and a bias.

use super::affine::{
    Affine, BINARY_Z, CODES, Parameters, X, check_offsets, check_per_channel, check_scales, joined, parameters,
};
use crate::array::{DType, DTypes, View, try_vec};
use crate::engine::window::Slide;
use crate::engine::window::quantised::{QuantisedFilter, Rescaling, Weights};
use crate::engine::{filled, to_vec};
use crate::error::Result;
use crate::ops::arguments::{DTYPE, dtype_or};
use crate::ops::custom::{Argument, Operand, Request};
use crate::ops::operands::{floats, integers, numbers};

const WEIGHTS: Parameters = parameters!("weights_", 1);
/// Sums of products of wider codes would not be exact.
const FACTORS: DTypes = DTypes::of(&[DType::I8, DType::U8, DType::I16, DType::U16]);

pub const INPUTS: &[Operand] = &[
    Operand::new("x", FACTORS),
    Operand::new("weights", FACTORS),
    numbers("bias").optional(),
    floats("weights_scales").optional(),
    integers("weights_offsets").optional(),
];
pub const OUTPUTS: &[Operand] = &[Operand::new("z", CODES.with(DTypes::FLOATS))];
pub const ARGUMENTS: &[Argument] = joined!(X, WEIGHTS, BINARY_Z, [DTYPE]);

pub struct Layer {
    pub dtype: DType,
    x_dtype: DType,
    x: Affine,
    weights: Affine,
    z: Affine,
}

impl Layer {
    pub fn new(request: &Request, outputs: usize) -> Result<Self> {
        let x_dtype = request.input(0).dtype;
        let dtype = dtype_or(request, &DTYPE, x_dtype)?;
        OUTPUTS[0].dtypes.check("the result", dtype)?;
        for (input, operand) in INPUTS.iter().enumerate().take(request.input_count()).skip(2) {
            // An empty bias only keeps its place.
            if operand.name != "bias" || !request.input(input).is_empty() {
                check_per_channel(request, input, operand.name, outputs)?;
            }
        }
        Ok(Self {
            dtype,
            x_dtype,
            x: Affine::read(request, &X, x_dtype)?,
            weights: Affine::read(request, &WEIGHTS, request.input(1).dtype)?,
            z: Affine::read(request, &BINARY_Z, if dtype.is_float() { DType::I32 } else { dtype })?,
        })
    }

    /// `codes` is `[window.., inputs of a group, all outputs]`, and `others` are the inputs that follow the weights.
    pub fn filter(&self, codes: &View, others: &[View], groups: usize, window: &[Slide]) -> Result<QuantisedFilter> {
        let outputs = codes.dims()[codes.rank() - 1];
        let bias = others.first().filter(|bias| !bias.is_empty());
        let scales = match others.get(1) {
            Some(scales) => check_scales(INPUTS[3].name, scales)?,
            None => filled(self.weights.scale as f32, outputs)?,
        };
        let offsets = match others.get(2) {
            Some(offsets) => check_offsets(INPUTS[4].name, offsets, codes.dtype)?,
            None => filled(self.weights.offset as i32, outputs)?,
        };

        let is_real = bias.is_some_and(|bias| bias.dtype.is_float());
        let mut rescaling =
            Rescaling { factors: try_vec(outputs)?, addends: bias.map_or_else(|| filled(0.0, outputs), to_vec)? };
        for (addend, scale) in rescaling.addends.iter_mut().zip(scales) {
            ensure!(addend.is_finite(), "bias has the entry {addend}; each must be finite");
            let unit = self.x.scale * f64::from(scale);
            let (factor, units) = (unit / self.z.scale, if is_real { (*addend / unit).round() } else { *addend });
            *addend = units * factor + self.z.offset;
            rescaling.factors.push(factor);
        }
        let weights =
            Weights { codes, offsets: &offsets, groups, x_dtype: self.x_dtype, x_offset: self.x.offset as i32 };
        QuantisedFilter::new(&weights, window, rescaling)
    }
}

/// The weights and the inputs that follow them, if all are constant.
pub fn constants<'a>(request: &Request<'a>) -> Option<Vec<View<'a>>> {
    (1..request.input_count().min(INPUTS.len())).map(|input| request.constant(input).cloned()).collect()
}
