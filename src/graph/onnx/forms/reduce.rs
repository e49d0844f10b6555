//! Ops that work along axes.

use super::{Draft, Form, Term, many, one, require};
use crate::array::{Axes, DType, resolve_axis};

pub const FORMS: &[Form] = &[
    one("reduce_sum", |d| reduce(d, "ReduceSum")),
    one("reduce_prod", |d| reduce(d, "ReduceProd")),
    one("reduce_mean", |d| reduce(d, "ReduceMean")),
    one("reduce_max", |d| reduce(d, "ReduceMax")),
    one("reduce_min", |d| reduce(d, "ReduceMin")),
    one("reduce_any", |d| reduce_truths(d, "ReduceMax")),
    one("reduce_all", |d| reduce_truths(d, "ReduceMin")),
    one("reduce_norm1", |d| reduce(d, "ReduceL1")),
    one("reduce_norm2", |d| reduce(d, "ReduceL2")),
    one("reduce_sqnorm", |d| reduce(d, "ReduceSumSquare")),
    one("reduce_logsumexp", |d| reduce(d, "ReduceLogSumExp")),
    one("argmax", |d| seek(d, "ArgMax")),
    one("argmin", |d| seek(d, "ArgMin")),
    one("cumsum", running_sum),
    one("softmax", |d| along_lines(d, "Softmax")),
    one("log_softmax", |d| along_lines(d, "LogSoftmax")),
    many("top_k", top),
];

/// The op's axes, in order.
pub fn axes(d: &Draft) -> Option<Vec<i64>> {
    Some(Axes::parse(d.list("axes")?, d.input(0)?.rank()).ok()?.iter().map(|axis| axis as i64).collect())
}

fn reduce(d: &Draft, operator: &str) -> Option<Term> {
    reduce_term(d, operator, d.input(0)?)
}

/// ONNX Runtime cannot reduce an empty array of bools, so they go through bytes.
fn reduce_truths(d: &Draft, operator: &str) -> Option<Term> {
    let bytes = d.cast(&d.cast(d.input(0)?, DType::Bool)?, DType::U8)?;
    d.cast(&reduce_term(d, operator, &bytes)?, DType::Bool)
}

fn reduce_term(d: &Draft, operator: &str, x: &Term) -> Option<Term> {
    let (axes, settings) = (axes(d)?, vec![("keepdims", d.flag("keep_dims")?.into())]);
    if axes.len() == x.rank() {
        return d.node(operator, &[x], settings);
    }
    d.node_with_list(operator, x, ("axes", axes, if operator == "ReduceSum" { 13 } else { 18 }), settings, 1)?.pop()
}

fn seek(d: &Draft, operator: &str) -> Option<Term> {
    let (x, axes, keeps_dims) = (d.input(0)?, axes(d)?, d.flag("keep_dims")?);
    let positions = if let [axis] = axes[..] {
        node!(d, operator, [x], axis = axis, keepdims = keeps_dims)
    } else {
        require(axes.len() == x.rank() && !keeps_dims)?;
        node!(d, operator, [node!(d, "Reshape", [x, d.vector(&[-1])?])?], keepdims = false)
    };
    d.cast(&positions?, d.dtype())
}

fn running_sum(d: &Draft) -> Option<Term> {
    let [axis] = axes(d)?[..] else { return None };
    let axis = d.number(axis as f64, DType::I64)?;
    node!(d, "CumSum", [d.input(0)?, axis], exclusive = d.flag("exclusive")?, reverse = d.flag("reverse")?)
}

/// Before opset 13, a line takes in all the axes from the given one on.
fn along_lines(d: &Draft, operator: &str) -> Option<Term> {
    let (x, axis) = (d.input(0)?, d.int("axis")?);
    require(resolve_axis(axis, x.rank()).is_ok_and(|axis| d.opset >= 13 || axis == x.rank() - 1))?;
    d.hint_op();
    node!(d, operator, [x], axis = axis)
}

fn top(d: &Draft) -> Option<Vec<Term>> {
    require(d.flag("sorted")?)?;
    let mut results = d.node_with_results("TopK", &[d.input(0)?, &d.vector(&[d.int("k")?])?], Vec::new(), 2)?;
    if let Some(indices) = d.call.results.get(1) {
        results[1] = d.cast(&results[1], indices.dtype)?;
    }
    Some(results)
}
