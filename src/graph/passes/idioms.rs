//! Finds squares, gelu, layer normalisation and log-softmax where they are spelled out, and uses the op.
//!
//! The last three then round differently. The steps that are no longer read are left in place, dead.

use crate::array::{DType, DTypes, Scalar};
use crate::error::Result;
use crate::graph::steps::{Step, Steps};
use crate::graph::value::{Value, are_alike};
use crate::ops::custom::named::Named;
use crate::ops::custom::registry;
use std::f64::consts::SQRT_2;

struct Replacement {
    op: &'static str,
    inputs: Vec<Value>,
    arguments: Vec<(&'static str, f64)>,
}

pub fn replace_idioms(steps: &mut Steps) -> Result {
    let makers: Vec<_> =
        steps.list.iter().enumerate().flat_map(|(number, step)| step.buffers.clone().map(move |_| number)).collect();
    for number in 0..steps.list.len() {
        let (finder, step) =
            (Finder { steps, makers: &makers, dtypes: DTypes::of(&[DType::F32, DType::F64]) }, &steps.list[number]);
        let Some(Replacement { op, inputs, arguments }) = finder
            .gelu(step)
            .or_else(|| finder.square(step))
            .or_else(|| finder.layer_norm(step))
            .or_else(|| finder.log_softmax(step))
        else {
            continue;
        };
        let op = registry::find_named(op)?;
        let mut named = Named::new(op, inputs.len());
        for (name, value) in arguments {
            named.set(named.find(name)?, [Scalar::Float(value)].into_iter())?;
        }
        steps.list[number] =
            Step { op, arguments: named.finish()?.into(), inputs, buffers: step.buffers.clone(), kernel: None };
    }
    Ok(())
}

struct Finder<'a> {
    steps: &'a Steps,
    /// The step of each buffer.
    makers: &'a [usize],
    /// Of the steps that may be replaced. Narrower floats round at each step, so theirs are mostly left alone.
    dtypes: DTypes,
}

impl<'a> Finder<'a> {
    fn square(&self, step: &'a Step) -> Option<Replacement> {
        let [x, exponent] = self.operands(step, "Pow")?;
        (is_number(exponent, 2.0) && self.has_type_of(step, x)).then(|| Replacement {
            op: "square",
            inputs: vec![x.clone()],
            arguments: Vec::new(),
        })
    }

    /// `0.5 · x · (1 + erf(x / √2))`, with the factors in any order.
    fn gelu(&self, step: &'a Step) -> Option<Replacement> {
        let [a, b] = self.operands(step, "multiply")?;
        [(a, b), (b, a)].into_iter().find_map(|(product, third)| {
            let [first, second] = self.made_by(product, "multiply")?;
            let factors = [first, second, third];
            let x = factors.iter().find_map(|factor| {
                let [scaled] = self.made_by(beside(self.made_by(factor, "add")?, 1.0)?, "erf")?;
                let divided = self.made_by(scaled, "divide").filter(|[_, root]| is_number(root, SQRT_2));
                divided.map(|[x, _]| x).or_else(|| beside(self.made_by(scaled, "multiply")?, 1.0 / SQRT_2))
            })?;
            let is_whole = factors.iter().any(|factor| factor.is_same_as(x))
                && factors.iter().any(|factor| is_number(factor, 0.5));
            (is_whole && self.has_type_of(step, x)).then(|| Replacement {
                op: "gelu",
                inputs: vec![x.clone()],
                arguments: vec![("approximate", 0.0)],
            })
        })
    }

    /// `d / sqrt(mean(d²) + epsilon) · gain + bias`, where `d = x - mean(x)`, along the last axis.
    fn layer_norm(&self, step: &'a Step) -> Option<Replacement> {
        let [scaled, bias] = self.operands(step, "add")?;
        let [standard, gain] = self.made_by(scaled, "multiply")?;
        let [centred, deviation] = self.made_by(standard, "divide")?;
        let [x, mean] = self.made_by(centred, "subtract")?;
        let [variance, epsilon] = self.made_by(&self.made_by::<1>(deviation, "sqrt")?[0], "add")?;
        let [base] = self.made_by(self.averaged(variance)?, "square")?;

        let is_it = self.averaged(mean)?.is_same_as(x) && base.is_same_as(centred);
        let lies_along_rows = |vector: &Value| vector.dtype == x.dtype && vector.has_dims(&x.dims()[x.rank() - 1..]);
        (is_it && self.has_type_of(step, x) && lies_along_rows(gain) && lies_along_rows(bias)).then_some(())?;
        let epsilon = number(epsilon).filter(|epsilon| *epsilon > 0.0 && epsilon.is_finite())?;
        let arguments = vec![("axes", -1.0), ("channels_first", 0.0), ("epsilon", epsilon)];
        Some(Replacement { op: "layer_norm", inputs: [x, gain, bias].map(Value::clone).into(), arguments })
    }

    /// `d - log(sum(exp(d)))`, where `d = x - max(x)`, along one axis. In any float that loses a chance near 1.
    fn log_softmax(&self, step: &'a Step) -> Option<Replacement> {
        let finder = Self { dtypes: DTypes::FLOATS, ..*self };
        let [shifted, logarithm] = finder.operands(step, "subtract")?;
        let [sum] = finder.made_by(logarithm, "log")?;
        let [exponent] = finder.made_by(&finder.made_by::<1>(sum, "reduce_sum")?[0], "exp")?;
        let [x, peak] = finder.made_by(shifted, "subtract")?;
        let is_it = exponent.is_same_as(shifted) && finder.made_by::<1>(peak, "reduce_max")?[0].is_same_as(x);
        (is_it && self.has_type_of(step, x) && peak.rank() == x.rank() && sum.has_dims(peak.dims())).then_some(())?;
        let reduced: Vec<_> = (0..x.rank()).filter(|&axis| peak.dims()[axis] != x.dims()[axis]).collect();
        let [axis] = reduced[..] else { return None };
        Some(Replacement { op: "log_softmax", inputs: vec![x.clone()], arguments: vec![("axis", axis as f64)] })
    }

    /// What this is the mean of, along the last axis alone, which is kept.
    fn averaged(&self, mean: &Value) -> Option<&'a Value> {
        let [x] = self.made_by(mean, "reduce_mean")?;
        let ([rows @ .., (2..)], [kept @ .., 1]) = (x.dims(), mean.dims()) else { return None };
        (rows == kept).then_some(x)
    }

    fn made_by<const N: usize>(&self, value: &Value, op: &str) -> Option<&'a [Value; N]> {
        let buffer = value.buffer().filter(|&buffer| {
            value.fills(&self.steps.buffers[buffer]) && are_alike(value, &self.steps.buffers[buffer])
        })?;
        self.operands(&self.steps.list[self.makers[buffer]], op)
    }

    fn operands<const N: usize>(&self, step: &'a Step, op: &str) -> Option<&'a [Value; N]> {
        let is_it = step.op.name == op && self.dtypes.contains(self.steps.result_of(step).dtype);
        step.inputs[..].try_into().ok().filter(|_| is_it)
    }

    fn has_type_of(&self, step: &Step, x: &Value) -> bool {
        let result = self.steps.result_of(step);
        result.dtype == x.dtype && result.has_dims(x.dims())
    }
}

fn number(value: &Value) -> Option<f64> {
    let Value::Known(tensor) = value else { return None };
    tensor.view().ok().filter(|view| view.len() == 1).map(|view| view.scalar(0).to())
}

/// As nearly as its dtype allows.
fn is_number(value: &Value, wanted: f64) -> bool {
    number(value) == Some(if value.dtype == DType::F32 { (wanted as f32).into() } else { wanted })
}

/// The operand that is not this number, if the other is.
fn beside([a, b]: &[Value; 2], wanted: f64) -> Option<&Value> {
    [(a, b), (b, a)].into_iter().find_map(|(other, constant)| is_number(constant, wanted).then_some(other))
}
