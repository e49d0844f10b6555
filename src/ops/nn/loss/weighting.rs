//! How a loss op weights its losses and reduces them to one number.
//!
//! An op computes the unweighted losses, and their derivatives times a factor. All else is here.

use crate::array::{Array, ArrayType, Axes, Dims, Order, Scalar, View, ViewMut, broadcast_dims};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::select;
use crate::ops::custom::{Argument, Output, Request, Source};
use crate::ops::elementwise::arithmetic::MULTIPLY;
use crate::ops::elementwise::comparison::IS_NONZERO;
use crate::ops::elementwise::operands::{apply, sum_back, working_dtype};
use crate::ops::reduce::totals::SUM;
use crate::ops::reduce::truth::COUNT;

pub const REDUCTION: Argument = Argument::int("reduction", &[Source::Int(0)]).or(3.0);

formulas! {
    SHARE: reals, Polynomial = |x; divisor, offset| select(divisor == 0.0, 0.0, (x - offset) / divisor);
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reduction {
    None,
    Sum,
    /// The sum, over that of the weights.
    WeightedMean,
    /// The sum, over the number of weights that are not zero.
    MeanOfWeighted,
}

pub struct Weighting {
    reduction: Reduction,
    /// The shape of the losses.
    dims: Dims,
    /// The shape in which the weights broadcast to that.
    weights_dims: Dims,
}

impl Weighting {
    /// The weights must broadcast to `dims`, the shape of the losses, or differ from it only by axes of length 1.
    pub fn plan(request: &Request, weights: &ArrayType, dims: &[usize]) -> Result<Self> {
        let reduction = match request.int(&REDUCTION)? {
            0 => Reduction::None,
            1 => Reduction::Sum,
            2 => Reduction::WeightedMean,
            3 => Reduction::MeanOfWeighted,
            other => bail!("reduction is {other}; it must be 0 (none), 1 (sum), 2 or 3 (means)"),
        };
        let weights_dims = match weights.dims() {
            _ if weights.len() == 1 => &[],
            _ if weights.has_long_axes_of(dims) => dims,
            own if broadcast_dims(own, dims).is_ok_and(|both| *both == *dims) => own,
            own => bail!("the weights have shape {own:?}; they must broadcast to {dims:?}, the shape of the losses"),
        };
        Ok(Self { reduction, dims: dims.into(), weights_dims: weights_dims.into() })
    }

    /// The op's result: a scalar, or else `unreduced`, which has an element for each loss.
    pub fn output(&self, unreduced: Output) -> Output {
        if self.reduction == Reduction::None { unreduced } else { Output::scalar(unreduced.dtype) }
    }

    /// Writes the op's result.
    pub fn reduce(&self, losses: &View, weights: &View, z: &ViewMut) -> Result {
        let (losses, weights) = (&losses.with_unit_axes(&self.dims), &weights.with_unit_axes(&self.weights_dims));
        if self.reduction == Reduction::None {
            return apply(MULTIPLY, &[], &[losses, weights], &[&z.with_unit_axes(&self.dims)]);
        }
        let divisor = self.divisor(weights)?;
        engine::fill(Scalar::Float(if divisor == 0.0 { 0.0 } else { self.total(losses, weights)? / divisor }), z)
    }

    /// Calls `propagate` with the derivative of the result by each loss, in a shape that broadcasts to theirs, and
    /// then writes `dweights`. Unreduced losses count as summed.
    pub fn backward(
        &self,
        losses: &View,
        weights: &View,
        dweights: &ViewMut,
        propagate: impl FnOnce(&View) -> Result,
    ) -> Result {
        let (losses, weights) = (&losses.with_unit_axes(&self.dims), &weights.with_unit_axes(&self.weights_dims));
        let divisor = self.divisor(weights)?;
        let is_mean = self.reduction == Reduction::WeightedMean;
        let mean = if is_mean { self.total(losses, weights)? / divisor } else { 0.0 };
        let mut factors = Array::zeros(working_dtype(&[losses, weights]), weights.dims(), Order::C)?;
        apply(SHARE, &[divisor], &[weights], &[&factors.view_mut()])?;
        propagate(&factors.view())?;
        if is_mean && weights.len() == 1 {
            return engine::fill(Scalar::Signed(0), dweights);
        }
        sum_back(Some(SHARE), &[divisor, mean], &[losses], &self.dims, &dweights.with_unit_axes(&self.weights_dims))
    }

    fn total(&self, losses: &View, weights: &View) -> Result<f64> {
        SUM.of(MULTIPLY).to_number(&[losses, &weights.broadcast(&self.dims)?])
    }

    /// Where this is zero, so are the result and all its gradients.
    fn divisor(&self, weights: &View) -> Result<f64> {
        let repeats = Axes::broadcast_along(weights.dims(), &self.dims).len_in(&self.dims) as f64;
        Ok(match self.reduction {
            Reduction::None | Reduction::Sum => 1.0,
            Reduction::WeightedMean => SUM.to_number(&[weights])? * repeats,
            Reduction::MeanOfWeighted => COUNT.of(IS_NONZERO).to_number(&[weights])? * repeats,
        })
    }
}
