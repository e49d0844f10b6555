//! The error function, the incomplete gamma functions and Hurwitz's zeta function.

use super::prelude::*;
use crate::array::{Axes, DTypes, ViewMut};
use crate::error::Result;
use crate::kernels::Kernel;
use crate::ops::custom::{Call, Operand, Operator, Outputs, Request};
use crate::ops::reduce::totals::MIN;
use spec_math::cephes64::{igam, igamc, zeta};

formulas! {
    ERF: reals, Polynomial = |x| x.erf();
    ERFC: reals, Polynomial = |x| x.erfc();
    LOWER_GAMMA: doubles, Scalar = |a, x| incomplete_gamma(igam, a.0.convert(), x.0.convert()).into();
    UPPER_GAMMA: doubles, Scalar = |a, x| incomplete_gamma(igamc, a.0.convert(), x.0.convert()).into();
    ZETA: doubles, Scalar = |x, q| hurwitz_zeta(x.0.convert(), q.0.convert()).into();
}

/// The series would run to their iteration limits on NaN.
fn incomplete_gamma(function: fn(f64, f64) -> f64, a: f64, x: f64) -> f64 {
    if a.is_nan() || x.is_nan() { f64::NAN } else { function(a, x) }
}

/// For so large a power only the first term counts, and the series' corrections would overflow.
fn hurwitz_zeta(x: f64, q: f64) -> f64 {
    if x > 2000.0 { q.powf(-x) } else { zeta(x, q) }
}

pub const OPS: &[Op] = &[
    Binary::Real(LOWER_GAMMA).op("igamma", "The regularised lower incomplete gamma function P(x, y)."),
    Binary::Real(UPPER_GAMMA).op("igammac", "The regularised upper incomplete gamma function Q(x, y)."),
    Op::new("zeta", "Hurwitz's zeta function, the sum of (q + n)^-x over n from 0, for x > 1 and q > 0.", &Zeta)
        .synonyms(&["Zeta"])
        .inputs(&[Operand::new("x", DTypes::FLOATS), Operand::new("q", DTypes::FLOATS)])
        .outputs(&[Operand::new("z", DTypes::FLOATS)])
        .overlap_safe(),
];

pub const LEGACY: &[Row] = &[
    Row::map("Erf", ERF, &[(TransformStrict, 45)]),
    Row::map("Erfc", ERFC, &[(TransformStrict, 50)]),
    Row::map("IGamma", LOWER_GAMMA, &[(Broadcast, 32), (Pairwise, 39), (Scalar, 47)]),
    Row::map("IGammac", UPPER_GAMMA, &[(Broadcast, 33), (Pairwise, 40), (Scalar, 48)]),
];

struct Zeta;

impl Operator for Zeta {
    type Plan = Kernel;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Kernel> {
        Binary::Real(ZETA).plan(request, outputs)
    }

    fn run(&self, kernel: &Kernel, call: &Call) -> Result {
        for (input, (name, bound)) in call.inputs.iter().zip([("x", 1.0), ("q", 0.0)]) {
            let mut least = [0.0];
            MIN.run(&[input], Axes::all(input.rank()), &[], &ViewMut::of_mut_slice(&mut least))?;
            ensure!(least[0] > bound, "{name} holds {}; all its elements must be above {bound}", least[0]);
        }
        Binary::Real(ZETA).run(kernel, call)
    }
}
