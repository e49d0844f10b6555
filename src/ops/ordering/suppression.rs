//! Picks boxes in order of score, passing over those that overlap one already picked.

use crate::array::{DType, DTypes, View, ViewMut, try_vec};
use crate::engine::sort::{Direction, argsort};
use crate::engine::{self, to_vec};
use crate::error::Result;
use crate::ops::custom::{Argument, Call, Cost, Op, Operand, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::numbers;

const MAX_OUTPUT_SIZE: Argument = Argument::int("max_output_size", &[Source::Input(2), Source::Int(0)]);
pub(super) const OVERLAP_THRESHOLD: Argument =
    Argument::float("overlap_threshold", &[Source::Input(3), Source::Float(0)]).or(0.5);
pub(super) const SCORE_THRESHOLD: Argument =
    Argument::float("score_threshold", &[Source::Input(4), Source::Float(1)]).or(f64::MIN);

const fn inputs(first: &'static str) -> [Operand; 5] {
    const fn input(name: &'static str) -> Operand {
        numbers(name).decides_shapes()
    }
    [
        input(first),
        input("scores"),
        input(MAX_OUTPUT_SIZE.name).optional(),
        input(OVERLAP_THRESHOLD.name).optional(),
        input(SCORE_THRESHOLD.name).optional(),
    ]
}

pub const OPS: &[Op] = &[
    Suppression::Lenient.op(
        "non_max_suppression",
        "The indices of boxes, each two corners, by falling score. One is dropped if its score is below the threshold, \
         or its intersection over union with an earlier pick is above the other.",
    ),
    Suppression::Strict.op(
        "non_max_suppression_v3",
        "As non_max_suppression, but a box that is exactly at either threshold is dropped too.",
    ),
    Suppression::Tabled
        .op(
            "non_max_suppression_overlaps",
            "As non_max_suppression_v3, where row i of a square matrix holds the overlaps of box i.",
        )
        .inputs(&inputs("overlaps")),
];

#[derive(PartialEq)]
enum Suppression {
    Lenient,
    Strict,
    Tabled,
}

impl Suppression {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        let op = Op::new(name, doc, self)
            .cost(Cost::Quadratic)
            .inputs(const { &inputs("boxes") })
            .outputs(const { &[Operand::new("indices", DTypes::INDICES)] });
        op.arguments(&[MAX_OUTPUT_SIZE, OVERLAP_THRESHOLD, SCORE_THRESHOLD]).overlap_safe()
    }

    fn pick(&self, request: &Request, table: &View, scores: &View, most: usize) -> Result<Vec<i64>> {
        let (len, limit) = (scores.len(), request.float(&OVERLAP_THRESHOLD)?);
        let width = if *self == Self::Tabled { len } else { 4 };
        ensure!(
            scores.rank() == 1 && table.has_dims(&[len, width]),
            "input 0 has shape {:?} and the scores {:?}; they must be [{len}, {width}] and a vector",
            table.dims(),
            scores.dims()
        );
        ensure!(
            *self == Self::Tabled || (0.0..=1.0).contains(&limit),
            "overlap_threshold is {limit}; it must be from 0 to 1"
        );
        let floor = like_scores(request.float(&SCORE_THRESHOLD)?, scores.dtype);
        let limit = if *self == Self::Tabled { like_scores(limit, table.dtype) } else { limit };

        let table = to_vec::<f64>(table)?;
        let row = |index: usize| &table[index * width..][..width];
        let keeps = |high: f64, low: f64| high > low || high == low && *self == Self::Lenient;
        let apart = |next: usize, earlier: usize| {
            let overlap = if *self == Self::Tabled {
                row(next)[earlier]
            } else {
                intersection_over_union(row(next), row(earlier))
            };
            keeps(limit, overlap) || overlap.is_nan()
        };
        survivors(scores, most, |score| keeps(score, floor), apart)
    }
}

/// A threshold is meant to equal the scores or overlaps that were rounded from the same number.
pub(super) fn like_scores(threshold: f64, dtype: DType) -> f64 {
    if dtype == DType::F64 { threshold } else { f64::from(threshold as f32) }
}

/// By falling score, up to `most` of the boxes that score enough and are `apart` from all earlier picks.
pub(super) fn survivors(
    scores: &View,
    most: usize,
    is_enough: impl Fn(f64) -> bool,
    apart: impl Fn(usize, usize) -> bool,
) -> Result<Vec<i64>> {
    let (mut order, mut picked) = (engine::filled(0i64, scores.len())?, try_vec::<i64>(most.min(scores.len()))?);
    argsort(scores, 0, Direction::Descending, &ViewMut::of_mut_slice(&mut order))?;
    let scores = to_vec::<f64>(scores)?;
    for next in order.into_iter().filter(|&next| is_enough(scores[next as usize])) {
        if picked.len() == most {
            break;
        }
        if picked.iter().rev().all(|&earlier| apart(next as usize, earlier as usize)) {
            picked.push(next);
        }
    }
    Ok(picked)
}

pub(super) fn intersection_over_union(a: &[f64], b: &[f64]) -> f64 {
    let [a, b] = [a, b]
        .map(|corners| [0, 1].map(|axis| (corners[axis].min(corners[axis + 2]), corners[axis].max(corners[axis + 2]))));
    let area = |sides: [(f64, f64); 2]| sides.iter().map(|(low, high)| (high - low).max(0.0)).product::<f64>();
    let shared = area([0, 1].map(|axis| (a[axis].0.max(b[axis].0), a[axis].1.min(b[axis].1))));
    if shared > 0.0 { shared / (area(a) + area(b) - shared) } else { 0.0 }
}

impl Operator for Suppression {
    type Plan = Vec<i64>;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Vec<i64>> {
        let (table, scores, most) = (request.values(0)?, request.values(1)?, request.int(&MAX_OUTPUT_SIZE)?);
        ensure!(most >= 0, "max_output_size is {most}; it must be at least 0");
        let picked = if table.is_empty() && scores.is_empty() {
            Vec::new()
        } else {
            self.pick(request, table, scores, most as usize)?
        };
        outputs.push(Output::vector(DType::I32, picked.len()));
        Ok(picked)
    }

    fn run(&self, picked: &Vec<i64>, call: &Call) -> Result {
        engine::deliver(picked, &call.outputs[0])
    }
}
