//! The operands of a convolution: its weights, and the shapes that they give.

use super::sliding::{Geometry, Sliding, at_least};
use crate::array::{ArrayType, DType, Dims, View, ViewMut};
use crate::engine::window::{Filter, Slide, convolve, weights_gradient};
use crate::engine::{read_as, write_as};
use crate::error::Result;
use crate::ops::custom::{Argument, Call, Request};
use std::ops::Range;
use std::sync::Arc;

pub const WEIGHTS_FORMAT: Argument = Argument::int("weights_format", &[]).or(0.0);
pub const GROUPS: Argument = Argument::int("groups", &[]).or(1.0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Dense,
    /// Dense, with a window of one and no arguments for it.
    Pointwise,
    /// From a dense convolution's outputs to its inputs.
    Transposed,
    Depthwise,
    Separable,
}

#[derive(Clone, Copy)]
pub struct Convolution {
    pub sliding: Sliding,
    pub kind: Kind,
}

pub struct Layers {
    pub geometry: Geometry,
    pub first: Layer,
    pub pointwise: Option<Layer>,
}

/// One set of weights, with the numbers of the inputs that hold it.
pub struct Layer {
    pub weights: usize,
    pub bias: Option<usize>,
    pub dtype: DType,
    /// Which axes of the weights are the kernel's, the input channels and the output channels.
    pub order: Dims,
    /// The same, as the engine takes them.
    dims: Dims,
    pub groups: usize,
    is_transposed: bool,
    constant: Option<Arc<Filter>>,
}

impl Convolution {
    /// The inputs in `parameters` are the weights, and then any others and the bias. `x` is the images' shape, and `data`
    /// lists the other inputs that are computed on.
    pub fn layers(&self, request: &Request, x: &[usize], data: &[usize], parameters: Range<usize>) -> Result<Layers> {
        let (sliding, weights) = (self.sliding, parameters.start);
        let has_pointwise = self.kind == Kind::Separable
            && (parameters.len() > 2 || parameters.len() == 2 && request.input(weights + 1).rank() == 4);
        let operands = data.iter().copied().chain(parameters.clone().take(2 + usize::from(has_pointwise)));
        let dtype = operands.fold(DType::F32, |dtype, input| dtype.promote(request.input(input).dtype));

        let mut first = self.layer(request, weights, dtype)?;
        let sizes = &first.dims[..sliding.axes];
        let geometry = match self.kind {
            Kind::Pointwise => sliding.pointwise_geometry(request, x)?,
            Kind::Transposed => sliding.transposed_geometry(request, x, sizes)?,
            _ => sliding.geometry_of(request, x, sliding.padding(request)?, Some(sizes), None)?,
        };
        first.groups = sliding.own(&GROUPS).map_or(Ok(1), |groups| at_least(request, groups, 1))?;
        first.check_inputs(request.input(weights), x[geometry.channel_axis()])?;
        if matches!(self.kind, Kind::Depthwise | Kind::Separable) {
            first.separate_channels();
        }
        let mut pointwise = has_pointwise.then(|| self.layer(request, weights + 1, dtype)).transpose()?;
        if let Some(layer) = &pointwise {
            layer.check_inputs(request.input(layer.weights), first.out_channels())?;
        }

        let last = pointwise.as_mut().unwrap_or(&mut first);
        ensure!(
            !(has_pointwise || self.kind == Kind::Pointwise) || last.dims[..2] == [1, 1],
            "input {} (pointwise weights) has shape {:?}; its kernel must be 1x1",
            last.weights,
            request.input(last.weights).dims()
        );
        last.bias = Some(last.weights + 1).filter(|bias| parameters.contains(bias));
        if let Some(ty) = last.bias.map(|bias| request.input(bias)) {
            let channels = last.out_channels();
            ensure!(
                ty.rank() <= 2 && ty.len() == channels,
                "bias has shape {:?}; it must be a vector of {channels}, one for each output channel",
                ty.dims()
            );
        }
        Ok(Layers { geometry, first, pointwise })
    }

    fn layer(&self, request: &Request, weights: usize, dtype: DType) -> Result<Layer> {
        let (ty, axes) = (request.input(weights), self.sliding.axes);
        let formats = ["[kernel.., in, out]", "[out, in, kernel..]", "[out, kernel.., in]"];
        let order: Dims = match self.sliding.choice(request, &WEIGHTS_FORMAT, &formats)? {
            0 => (0..axes + 2).collect(),
            1 => (2..axes + 2).chain([1, 0]).collect(),
            _ => (1..axes + 2).chain([0]).collect(),
        };
        self.sliding.check_rank(format_args!("input {weights} (weights)"), ty)?;
        let (dims, is_transposed) =
            (order.iter().map(|&axis| ty.dims()[axis]).collect(), self.kind == Kind::Transposed);
        Ok(Layer { weights, bias: None, dtype, order, dims, groups: 1, is_transposed, constant: None })
    }
}

impl Layers {
    pub fn last(&self) -> &Layer {
        self.pointwise.as_ref().unwrap_or(&self.first)
    }

    pub fn output_dims(&self) -> Dims {
        self.geometry.output_dims(self.last().out_channels())
    }

    /// Of the first layer's result, in the engine's order.
    pub fn inner_dims(&self) -> Dims {
        self.geometry.points.iter().copied().chain([self.first.out_channels()]).collect()
    }
}

impl Layer {
    /// The channels that the layer takes, and those that it gives.
    fn channels(&self) -> [usize; 2] {
        let [.., group_inputs, outputs] = self.dims[..] else { unreachable!("the rank was checked") };
        let inputs = group_inputs.saturating_mul(self.groups);
        if self.is_transposed { [outputs, inputs] } else { [inputs, outputs] }
    }

    pub fn out_channels(&self) -> usize {
        self.channels()[1]
    }

    fn check_inputs(&self, weights: &ArrayType, channels: usize) -> Result {
        let ([taken, _], groups) = (self.channels(), self.groups);
        ensure!(
            taken == channels,
            "input {} (weights) has shape {:?}, for {taken} input channels in {groups} group(s); it must take {channels}",
            self.weights,
            weights.dims(),
        );
        let (shared, side) = (self.dims[self.dims.len() - 1], if self.is_transposed { "input" } else { "output" });
        ensure!(
            shared.is_multiple_of(groups),
            "there are {shared} {side} channels; the {groups} groups must share them"
        );
        Ok(())
    }

    /// Makes each input channel a group.
    fn separate_channels(&mut self) {
        let [.., channels, multiplier] = &mut self.dims[..] else { unreachable!("the rank was checked") };
        (self.groups, *multiplier, *channels) = ((*channels).max(1), *channels * *multiplier, (*channels).min(1));
    }

    fn filter(&self, weights: &View, bias: Option<&View>, is_transposed: bool) -> Result<Filter> {
        let make = if is_transposed { Filter::transposed } else { Filter::new };
        read_as(&weights.permute(&self.order), &self.dims, |weights| make(self.dtype, weights, bias, self.groups))
    }

    /// Packs the weights, if they are constant.
    pub fn prepare(&mut self, request: &Request) -> Result {
        let bias = self.bias.map(|bias| request.constant(bias));
        if let None | Some(Some(_)) = bias {
            self.constant =
                request.prepared(self.weights, |weights| self.filter(weights, bias.flatten(), self.is_transposed))?;
        }
        Ok(())
    }

    pub fn forward(&self, call: &Call, apply: impl FnOnce(&Filter) -> Result) -> Result {
        let bias = self.bias.map(|bias| &call.inputs[bias]);
        match &self.constant {
            Some(filter) => apply(filter),
            None => apply(&self.filter(&call.inputs[self.weights], bias, self.is_transposed)?),
        }
    }

    pub fn input_gradient(&self, call: &Call, window: &[Slide], dz: &View, dx: &ViewMut) -> Result {
        convolve(&self.filter(&call.inputs[self.weights], None, !self.is_transposed)?, window, dz, dx)
    }

    pub fn weights_gradient(&self, window: &[Slide], x: &View, dz: &View, result: &ViewMut) -> Result {
        let (images, windows) = if self.is_transposed { (dz, x) } else { (x, dz) };
        write_as(&result.permute(&self.order), &self.dims, |result| {
            weights_gradient(self.dtype, window, self.groups, images, windows, result)
        })
    }
}
