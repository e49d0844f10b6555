//! How a loss op weights its losses and reduces them to one number.
//!
//! A [`Loss`] gives the unweighted losses, and their derivatives times a factor. All else is here.

use crate::array::{Array, ArrayType, Axes, Dims, Order, Scalar, View, ViewMut, broadcast_dims};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::{Formula, formulas};
use crate::kernels::select;
use crate::ops::checks::check_alike;
use crate::ops::custom::{Argument, Call, Operator, Output, Outputs, Request, Source};
use crate::ops::elementwise::arithmetic::REAL_PRODUCT;
use crate::ops::elementwise::comparison::IS_NONZERO;
use crate::ops::mapping::{apply, sum_back, working_dtype};
use crate::ops::reduce::totals::SUM;
use crate::ops::reduce::truth::COUNT;
use smallvec::SmallVec;

pub const REDUCTION: Argument = Argument::int("reduction", &[Source::Int(0)]).or(3.0);

formulas! {
    SHARE: reals, Polynomial = |x; divisor, offset| select(divisor == 0.0, 0.0, (x - offset) / divisor);
}

/// Declares each loss and its gradient, as `"name"(first input, arguments) = loss, listing, "documentation";`.
macro_rules! weighted_losses {
    ($($name:literal($first:literal $(, $argument:expr)*) = $loss:expr, $listing:expr, $doc:literal;)+) => {{
        use $crate::ops::operands::{floats, values};
        use $crate::ops::nn::loss::weighting::{Backward, Forward, REDUCTION};
        &[$(
            Op::new(
                $name,
                concat!(
                    $doc,
                    " The losses are weighted. Reductions 0 to 3 are none, the sum, the sum over that of the \
                     weights, and the sum over the number of weights that are not 0."
                ),
                &Forward($loss),
            )
            .inputs(&[values($first), values("weights"), values("labels")])
            .outputs(&[floats("loss")])
            .arguments(&[REDUCTION $(, $argument)*])
            .overlap_safe()
            .listed($listing),
            Op::new(
                concat!($name, "_grad"),
                concat!("The gradients of ", $name, ". Reduction 0 counts as the sum."),
                &Backward($loss),
            )
            .inputs(&[values($first), values("weights"), values("labels")])
            .outputs(&[floats(concat!("d", $first)), floats("dweights"), floats("dlabels")])
            .arguments(&[REDUCTION $(, $argument)*])
            .listed(Listing { in_place: false, ..$listing }),
        )+]
    }};
}
pub(super) use weighted_losses;

pub trait Loss: Sync + 'static {
    type Plan: Send + Sync;

    /// Also gives the shape of the losses, from `dims`, that of the predictions and the labels.
    fn plan(&self, request: &Request, dims: &[usize]) -> Result<(Self::Plan, Dims)>;

    /// The shape in which losses that are not reduced are returned.
    fn unreduced(&self, dims: &[usize]) -> Dims {
        dims.into()
    }

    /// The losses of the predictions and the labels. Writes the gradients, if they are asked for.
    fn evaluate(&self, plan: &Self::Plan, operands: [&View; 2], gradients: Option<Gradients>) -> Result<Losses>;
}

#[derive(Clone, Copy)]
pub struct Gradients<'a> {
    /// The derivative of the result by each loss, in a shape that broadcasts to theirs.
    pub factors: &'a View<'a>,
    /// For the predictions and the labels.
    pub outputs: [&'a ViewMut<'a>; 2],
}

pub enum Losses {
    Stored(Array),
    /// A formula of a prediction, a label and a weight, with its parameter. No loss need be stored.
    Pointwise(Formula, f64),
}

pub struct Forward<L>(pub L);

impl<L: Loss> Operator for Forward<L> {
    type Plan = (L::Plan, Weighting);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let ((plan, weighting), predictions) = (plan(&self.0, request)?, request.input(0));
        let dims = if weighting.reduction == Reduction::None { self.0.unreduced(&weighting.dims) } else { Dims::new() };
        let order = if dims.is_empty() { Order::C } else { predictions.order() };
        outputs.push(Output::new(predictions.dtype.or_float(), dims, order));
        Ok((plan, weighting))
    }

    fn run(&self, (plan, weighting): &Self::Plan, call: &Call) -> Result {
        let operands = [&call.inputs[0], &call.inputs[2]];
        let losses = self.0.evaluate(plan, operands, None)?;
        weighting.reduce(&Terms::new(&losses, operands, &weighting.dims), &call.inputs[1], &call.outputs[0])
    }
}

pub struct Backward<L>(pub L);

impl<L: Loss> Operator for Backward<L> {
    type Plan = (L::Plan, Weighting);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        outputs.extend([0, 1, 2].map(|input| Output::like(request.input(input), request.input(0).dtype.or_float())));
        plan(&self.0, request)
    }

    fn run(&self, (plan, weighting): &Self::Plan, call: &Call) -> Result {
        let (operands, outputs) = ([&call.inputs[0], &call.inputs[2]], [&call.outputs[0], &call.outputs[2]]);
        let weights = &call.inputs[1].with_unit_axes(&weighting.weights_dims);
        let divisor = weighting.divisor(weights)?;
        let mut factors = Array::recycled(working_dtype(&[operands[0], weights]), weights.dims(), weights.order())?;
        apply(SHARE, &[divisor], &[weights], &[&factors.view_mut()])?;
        let losses = self.0.evaluate(plan, operands, Some(Gradients { factors: &factors.view(), outputs }))?;
        let terms = Terms::new(&losses, operands, &weighting.dims);
        weighting.differentiate(&terms, weights, divisor, &mut factors, &call.outputs[1])
    }
}

fn plan<L: Loss>(loss: &L, request: &Request) -> Result<(L::Plan, Weighting)> {
    check_alike(("labels", request.input(2)), ("input 0", request.input(0)))?;
    let (plan, dims) = loss.plan(request, request.input(0).dims())?;
    Ok((plan, Weighting::plan(request, request.input(1), dims)?))
}

/// The weighted losses, as a formula of some inputs and then the weights.
struct Terms<'a> {
    formula: Formula,
    param: f64,
    inputs: SmallVec<[View<'a>; 2]>,
}

impl<'a> Terms<'a> {
    fn new(losses: &'a Losses, operands: [&View<'a>; 2], dims: &[usize]) -> Self {
        let (formula, param, inputs) = match *losses {
            Losses::Stored(ref stored) => {
                (REAL_PRODUCT, 0.0, [stored.view().with_unit_axes(dims)].into_iter().collect())
            }
            Losses::Pointwise(formula, param) => (formula, param, operands.map(View::clone).into()),
        };
        Self { formula, param, inputs }
    }

    /// Sums them, under these weights, over the axes along which `total` repeats.
    fn sum(&self, weights: &View, total: &ViewMut) -> Result {
        let inputs: SmallVec<[_; 3]> = self.inputs.iter().chain([weights]).collect();
        sum_back(Some(self.formula), &[self.param], &inputs, self.inputs[0].dims(), total)
    }

    fn total(&self, weights: &View) -> Result<f64> {
        let dtype = self.inputs.iter().fold(working_dtype(&[weights]), |dtype, input| dtype.promote(input.dtype));
        let mut total = Array::zeros(dtype, &[], Order::C)?;
        self.sum(weights, &total.view_mut())?;
        Ok(total.view().scalars().map(Scalar::to::<f64>).sum())
    }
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
    fn plan(request: &Request, weights: &ArrayType, dims: Dims) -> Result<Self> {
        let reduction = match request.int(&REDUCTION)? {
            0 => Reduction::None,
            1 => Reduction::Sum,
            2 => Reduction::WeightedMean,
            3 => Reduction::MeanOfWeighted,
            other => bail!("reduction is {other}; it must be 0 (none), 1 (sum), 2 or 3 (means)"),
        };
        let weights_dims = match weights.dims() {
            _ if weights.len() == 1 => Dims::new(),
            _ if weights.has_long_axes_of(&dims) => dims.clone(),
            own if broadcast_dims(own, &dims).is_ok_and(|both| both == dims) => own.into(),
            own => bail!("the weights have shape {own:?}; they must broadcast to {dims:?}, the shape of the losses"),
        };
        Ok(Self { reduction, dims, weights_dims })
    }

    fn reduce(&self, terms: &Terms, weights: &View, z: &ViewMut) -> Result {
        let weights = &weights.with_unit_axes(&self.weights_dims);
        if self.reduction == Reduction::None {
            return terms.sum(weights, &z.with_unit_axes(&self.dims));
        }
        let divisor = self.divisor(weights)?;
        engine::fill(Scalar::Float(if divisor == 0.0 { 0.0 } else { terms.total(weights)? / divisor }), z)
    }

    /// Writes `dweights`, through `spare`, which has the weights' shape.
    fn differentiate(
        &self,
        terms: &Terms,
        weights: &View,
        divisor: f64,
        spare: &mut Array,
        dweights: &ViewMut,
    ) -> Result {
        let offset = match self.reduction {
            Reduction::WeightedMean if weights.len() == 1 => return engine::fill(Scalar::Signed(0), dweights),
            Reduction::WeightedMean => terms.total(weights)? / divisor * self.repeats(),
            _ => 0.0,
        };
        terms.sum(&View::of_slice(&[1f32]).element(0), &spare.view_mut())?;
        apply(SHARE, &[divisor, offset], &[&spare.view()], &[&dweights.with_unit_axes(&self.weights_dims)])
    }

    /// How many losses each weight applies to.
    fn repeats(&self) -> f64 {
        Axes::broadcast_along(&self.weights_dims, &self.dims).len_in(&self.dims) as f64
    }

    /// Where this is zero, so are the result and all its gradients.
    fn divisor(&self, weights: &View) -> Result<f64> {
        Ok(match self.reduction {
            Reduction::None | Reduction::Sum => 1.0,
            Reduction::WeightedMean => SUM.to_number(&[weights])? * self.repeats(),
            Reduction::MeanOfWeighted => COUNT.of(IS_NONZERO).to_number(&[weights])? * self.repeats(),
        })
    }
}
