//! The error function, the gamma function's kin, and Hurwitz's zeta function.

use super::prelude::*;
use crate::array::View;
use crate::error::Result;
use crate::kernels::formula::Formula;
use crate::ops::custom::{Call, Listing, Operand, Operator, Output, Outputs, Request};
use crate::ops::mapping::apply;
use crate::ops::operands::floats;
use crate::ops::reduce::totals::{MAX, MIN};
use crate::ops::results::broadcast_inputs;
use smallvec::SmallVec;
use spec_math::cephes64::{gamma, igam, igamc, incbet, psi, zeta};

formulas! {
    ERF: reals, Polynomial = |x| x.erf();
    ERFC: reals, Polynomial = |x| x.erfc();
    LOWER_GAMMA: doubles, Scalar = |a, x| incomplete_gamma(igam, a.0.convert(), x.0.convert()).into();
    UPPER_GAMMA: doubles, Scalar = |a, x| incomplete_gamma(igamc, a.0.convert(), x.0.convert()).into();
    ZETA: doubles, Scalar = |x, q| hurwitz_zeta(x.0.convert(), q.0.convert()).into();
    LOG_GAMMA: doubles, Scalar = |x| x.scalar(libm::lgamma);
    DIGAMMA: doubles, Scalar = |x| x.scalar(digamma);
    POLYGAMMA: doubles, Scalar = |n, x| polygamma(n.0.convert(), x.0.convert()).into();
    BETA: doubles, Scalar = |a, b, x| incbet(a.0.convert(), b.0.convert(), x.0.convert()).into();
}

/// The series would run to their iteration limits on NaN.
fn incomplete_gamma(function: fn(f64, f64) -> f64, a: f64, x: f64) -> f64 {
    if a.is_nan() || x.is_nan() { f64::NAN } else { function(a, x) }
}

/// For so large a power only the first term counts, and the series' corrections would overflow.
fn hurwitz_zeta(x: f64, q: f64) -> f64 {
    if x > 2000.0 { q.powf(-x) } else { zeta(x, q) }
}

fn digamma(x: f64) -> f64 {
    match x {
        _ if x.is_nan() || x == f64::NEG_INFINITY => f64::NAN,
        _ if x <= 0.0 && x.fract() == 0.0 => f64::INFINITY,
        _ => psi(x),
    }
}

fn polygamma(n: f64, x: f64) -> f64 {
    const LAST_FINITE_FACTORIAL: f64 = 170.0;
    if n.fract() != 0.0 {
        return f64::NAN;
    }
    if n == 0.0 {
        return psi(x);
    }
    let sum = if x.is_finite() { hurwitz_zeta(n + 1.0, x) } else { 0.0 };
    let size = if n <= LAST_FINITE_FACTORIAL && (sum.is_normal() || x.is_infinite()) {
        gamma(n + 1.0) * sum
    } else {
        (libm::lgamma(n + 1.0) + log_zeta(n + 1.0, x)).exp()
    };
    if n % 2.0 == 0.0 { -size } else { size }
}

/// The logarithm of Hurwitz's zeta function, which may itself be out of range: some terms over the first, and then
/// Euler and Maclaurin's estimate of the rest.
fn log_zeta(power: f64, q: f64) -> f64 {
    const TERMS: u8 = 200;
    let term = |k: u8| (-power * (f64::from(k) / q).ln_1p()).exp();
    let end = q + f64::from(TERMS);
    let ratio = power / end;
    let correction = ratio / 12.0 * (1.0 - (power + 1.0) * (power + 2.0) / (60.0 * end * end));
    let rest = if term(TERMS) > 0.0 { term(TERMS) * (end / (power - 1.0) + 0.5 + correction) } else { 0.0 };
    if q.is_finite() { ((0..TERMS).map(term).sum::<f64>() + rest).ln() - power * q.ln() } else { f64::NEG_INFINITY }
}

pub const OPS: &[Op] = &[
    Unary::Real(ERF).op("erf", "The error function."),
    Unary::Real(ERFC).op("erfc", "1 - erf(x), accurate for large x."),
    Binary::Real(LOWER_GAMMA).op("igamma", "The regularised lower incomplete gamma function P(x, y)."),
    Binary::Real(UPPER_GAMMA).op("igammac", "The regularised upper incomplete gamma function Q(x, y)."),
    Unary::Real(LOG_GAMMA).op("lgamma", "The logarithm of the magnitude of the gamma function."),
    Unary::Real(DIGAMMA)
        .op("digamma", "The derivative of lgamma; infinity at 0 and the negative integers.")
        .listed(Listing::PLAIN),
    Restricted(POLYGAMMA, &[floats("n"), floats("x")], &[NOT_NEGATIVE, POSITIVE])
        .op("polygamma", "Derivative number n of digamma, for n >= 0 and x > 0; NaN if n is not whole.")
        .synonyms(&["polyGamma", "PolyGamma"]),
    Restricted(BETA, &[floats("a"), floats("b"), floats("x")], &[FINITE_POSITIVE, FINITE_POSITIVE, UNIT])
        .op("betainc", "The regularised incomplete beta function, for a > 0, b > 0 and x from 0 to 1.")
        .synonyms(&["BetaInc", "betaInc"]),
    Restricted(ZETA, &[floats("x"), floats("q")], &[ABOVE_ONE, POSITIVE])
        .op("zeta", "Hurwitz's zeta function, the sum of (q + n)^-x over n from 0, for x > 1 and q > 0.")
        .synonyms(&["Zeta"]),
];

pub const LEGACY: &[Row] = &[
    Row::map("Erf", ERF, &[(TransformStrict, 45)]),
    Row::map("Erfc", ERFC, &[(TransformStrict, 50)]),
    Row::map("IGamma", LOWER_GAMMA, &[(Broadcast, 32), (Pairwise, 39), (Scalar, 47)]),
    Row::map("IGammac", UPPER_GAMMA, &[(Broadcast, 33), (Pairwise, 40), (Scalar, 48)]),
];

/// An interval, as a test and in words.
type Domain = (fn(f64) -> bool, &'static str);

const NOT_NEGATIVE: Domain = (|value| value >= 0.0, "0 or more");
const POSITIVE: Domain = (|value| value > 0.0, "above 0");
const FINITE_POSITIVE: Domain = (|value| value > 0.0 && value.is_finite(), "finite and above 0");
const ABOVE_ONE: Domain = (|value| value > 1.0, "above 1");
const UNIT: Domain = (|value| (0.0..=1.0).contains(&value), "from 0 to 1");

/// A function of operands that broadcast, which refuses values outside their domains.
struct Restricted(Formula, &'static [Operand], &'static [Domain]);

impl Restricted {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self).inputs(self.1).outputs(const { &[floats("z")] }).overlap_safe()
    }
}

impl Operator for Restricted {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (first, dims) = (request.input(0), broadcast_inputs(request, self.1.len())?);
        let like_first = Output::like(first, first.dtype);
        outputs.push(if first.has_dims(&dims) { like_first } else { Output { dims: Some(dims), ..like_first } });
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let inputs: SmallVec<[&View; 3]> = call.inputs[..self.1.len()].iter().collect();
        for ((&input, Operand { name, .. }), (contains, rule)) in inputs.iter().zip(self.1).zip(self.2) {
            for extreme in [MIN.to_number(&[input])?, MAX.to_number(&[input])?] {
                ensure!(contains(extreme), "{name} holds {extreme}; all its elements must be {rule}");
            }
        }
        apply(self.0, &[], &inputs, &[&call.outputs[0]])
    }
}
