//! Losses that compare a vector of predictions with a vector of labels.

use super::weighting::{Gradients, Loss, Losses, weighted_losses};
use crate::array::{Axes, Dims, View, resolve_axis};
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::ops::custom::{Argument, Listing, Op, Request, Source};
use crate::ops::elementwise::arithmetic::REAL_PRODUCT;
use crate::ops::mapping::{apply, working_dtype};
use crate::ops::reduce::totals::SUM;

const AXIS: Argument = Argument::int("axis", &[Source::Int(1)]).or(-1.0);

pub const OPS: &[Op] = weighted_losses! {
    "cosine_distance_loss"("predictions", AXIS) = Cosine, Listing::ints(2),
        "1 less the dot product of the predictions and the labels along an axis, where both should have length 1.";
    "mean_pairwssqerr_loss"("predictions") = Pairwise, Listing::ints(1),
        "For each example along axis 0, twice the mean over all pairs of its elements of the squared difference of \
         their errors.";
};

formulas! {
    COMPLEMENT: reals = |x| 1.0 - x;
    COSINE_SLOPES: reals -> 2 = |x, label, factor| [-label * factor, -x * factor];
    ERROR: reals = |x, label| x - label;
    SPREAD: reals = |x, label, errors; share, scale| (x - label - errors * share).square() * scale;
    SPREAD_SLOPES: reals -> 2 = |x, label, errors, factor; share, scale| {
        let slope = (x - label - errors * share) * (2.0 * scale) * factor;
        [slope, -slope]
    };
}

struct Cosine;

impl Loss for Cosine {
    type Plan = Axes;

    fn plan(&self, request: &Request, dims: &[usize]) -> Result<(Axes, Dims)> {
        let axes = Axes::one(resolve_axis(request.int(&AXIS)?, dims.len())?);
        Ok((axes, axes.collapse(dims)))
    }

    fn evaluate(&self, &axes: &Axes, [x, labels]: [&View; 2], gradients: Option<Gradients>) -> Result<Losses> {
        if let Some(Gradients { factors, outputs }) = gradients {
            apply(COSINE_SLOPES, &[], &[x, labels, factors], &outputs)?;
        }
        let mut losses = SUM.of(REAL_PRODUCT).to_array(&[x, labels], axes, working_dtype(&[x, labels]))?;
        let dots = losses.view_mut();
        apply(COMPLEMENT, &[], &[dots.as_input()], &[&dots])?;
        drop(dots);
        Ok(Losses::Stored(losses))
    }
}

/// The mean over the pairs is twice the errors' variance, which takes no pairs to find.
struct Pairwise;

impl Loss for Pairwise {
    type Plan = Axes;

    fn plan(&self, _: &Request, dims: &[usize]) -> Result<(Axes, Dims)> {
        ensure!(!dims.is_empty(), "the predictions have shape []; they must have rank 1 or more");
        let axes = Axes::one(0).others(dims.len());
        Ok((axes, axes.collapse(dims)))
    }

    fn evaluate(&self, &axes: &Axes, [x, labels]: [&View; 2], gradients: Option<Gradients>) -> Result<Losses> {
        let (count, dtype) = (axes.len_in(x.dims()) as f64, working_dtype(&[x, labels]));
        let params = if count > 1.0 { [1.0 / count, 4.0 / (count - 1.0)] } else { [1.0, 0.0] };
        let errors = SUM.of(ERROR).to_array(&[x, labels], axes, dtype)?;
        let errors = errors.view().broadcast(x.dims())?;
        if let Some(Gradients { factors, outputs }) = gradients {
            apply(SPREAD_SLOPES, &params, &[x, labels, &errors, factors], &outputs)?;
        }
        SUM.of(SPREAD).to_array_with(&[x, labels, &errors], axes, &params.map(Into::into), dtype).map(Losses::Stored)
    }
}
