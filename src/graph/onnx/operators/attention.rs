//! Attention, and rotary embeddings.

use super::slicing::pad_with;
use super::{Operator, many, one};
use crate::array::DType;
use crate::error::Result;
use crate::graph::Value;
use crate::graph::onnx::node::Node;

pub const OPERATORS: &[Operator] = &[
    many(
        "Attention",
        "is_causal kv_num_heads left_window_size q_num_heads qk_matmul_output_mode right_window_size scale softcap",
        attention,
    ),
    one("RotaryEmbedding", "interleaved num_heads rotary_embedding_dim", rotate),
];

/// An input as `[batch, heads, positions, features]`. In one of rank 3 an attribute counts the heads.
fn by_head(n: &Node, index: usize, count: &str) -> Result<Value> {
    let x = n.input(index)?;
    let &[batch, positions, width] = x.dims() else { return n.reshape(x, &n.dims::<4>(index)?) };
    let heads = n.int(count, 0);
    ensure!(
        heads > 0 && width as i64 % heads == 0,
        "{count} is {heads}; it must divide the {width} features of input {index}"
    );
    n.swap_axes(&n.reshape(x, &[batch, positions, heads as usize, width / heads as usize])?, 1, 2)
}

/// Undoes [`by_head`] as it was for the first input.
fn like_first_input(n: &Node, z: &Value) -> Result<Value> {
    match (n.input(0)?.rank(), z.dims()) {
        (3, &[batch, heads, positions, features]) => {
            n.reshape(&n.swap_axes(z, 1, 2)?, &[batch, positions, heads * features])
        }
        _ => Ok(z.clone()),
    }
}

fn attention(n: &Node) -> Result<Vec<Value>> {
    let with_past = |index: usize| {
        let present = by_head(n, index, "kv_num_heads")?;
        n.optional(index + 3).map_or(Ok(present.clone()), |past| n.concat(&[past.clone(), present], 2))
    };
    let (queries, keys, values) = (by_head(n, 0, "q_num_heads")?, with_past(1)?, with_past(2)?);
    ensure!(queries.dtype.size() >= 4, "the queries are {}; only float32 and float64 are supported", queries.dtype);
    let ([batch, heads, rows, depth], [groups, cols]) =
        ([0, 1, 2, 3].map(|axis| queries.dims()[axis]), [1, 2].map(|axis| keys.dims()[axis]));
    ensure!(
        groups > 0 && heads.is_multiple_of(groups),
        "the keys have {groups} heads; that must divide the queries' {heads}"
    );

    // The heads that share keys make one taller matrix.
    let grouped = |x: &Value| n.reshape(x, &[batch, groups, heads / groups * rows, x.dims()[3]]);
    let ungrouped = |x: &Value| n.reshape(x, &[batch, heads, rows, x.dims()[3]]);
    let scale = n.attribute("scale").map_or((depth as f64).sqrt().recip(), |_| n.float("scale", 1.0));
    let scores = ungrouped(&call!(n, "matmul", [grouped(&queries)?, keys], transpose_y = true, alpha = scale)?)?;
    let capped = match n.float("softcap", 0.0) {
        cap if cap > 0.0 => {
            n.with_number("multiply", &call!(n, "tanh", [n.with_number("divide", &scores, cap)?])?, cap)?
        }
        _ => scores.clone(),
    };

    let bias = bias(n, queries.dtype, rows, cols)?;
    let biased = bias.as_ref().map_or(Ok(capped.clone()), |bias| call!(n, "add", [capped, bias]))?;
    let mut weights = call!(n, "softmax", [biased])?;
    if let Some(bias) = bias {
        let is_blind =
            n.with_number("equals", &call!(n, "reduce_max", [bias], axes = -1, keep_dims = true)?, f64::NEG_INFINITY)?;
        weights = n.select(&is_blind, &n.number(0.0, weights.dtype)?, &weights)?;
    }
    let z = ungrouped(&call!(n, "matmul", [grouped(&weights)?, values])?)?;

    let stage = n.int("qk_matmul_output_mode", 0);
    let shown = [scores, capped, biased, weights].into_iter().nth(stage as usize);
    let shown = shown.ok_or_else(|| error!("qk_matmul_output_mode is {stage}; it must be from 0 to 3"))?;
    Ok(vec![like_first_input(n, &z)?, keys, values, shown])
}

/// What is added to the scores: the mask, and minus infinity for each key that a query may not see.
fn bias(n: &Node, dtype: DType, rows: usize, cols: usize) -> Result<Option<Value>> {
    let (zero, hidden) = (n.number(0.0, dtype)?, n.number(f64::NEG_INFINITY, dtype)?);
    let mut bias = None;
    if let Some(mask) = n.optional(3) {
        let mask = if mask.dtype == DType::Bool { n.select(mask, &zero, &hidden)? } else { n.cast(mask, dtype)? };
        let mut margins = vec![[0, 0]; mask.rank()];
        if let Some((last, &len)) = margins.last_mut().zip(mask.dims().last()) {
            last[1] = cols.saturating_sub(len) as i64;
        }
        let is_whole = margins.iter().all(|margins| *margins == [0, 0]);
        bias = Some(if is_whole { mask } else { pad_with(n, &mask, &margins, &hidden)? });
    }
    for is_seen in visibility(n, rows, cols)? {
        bias = Some(n.select(&is_seen, bias.as_ref().unwrap_or(&zero), &hidden)?);
    }
    Ok(bias)
}

/// The conditions under which a query sees a key.
fn visibility(n: &Node, rows: usize, cols: usize) -> Result<Vec<Value>> {
    let (keys, mut conditions) = (n.counting(cols)?, Vec::new());
    // The position of the first query among the keys.
    let mut offset = n.number(n.optional(4).map_or(0, |past| past.dims()[2]) as f64, DType::I64)?;
    if let Some(lengths) = n.optional(6) {
        let lengths = n.along(&n.cast(lengths, DType::I64)?, 0, 4)?;
        conditions.push(call!(n, "less", [keys, lengths])?);
        offset = n.with_number("subtract", &lengths, rows as f64)?;
    }
    let (behind, ahead) =
        (n.int("left_window_size", -1), if n.flag("is_causal") { 0 } else { n.int("right_window_size", -1) });
    for (reach, comparison, sign) in [(behind, "greater_equal", -1.0), (ahead, "less_equal", 1.0)] {
        if reach >= 0 {
            let queries = call!(n, "add", [n.along(&n.counting(rows)?, 0, 2)?, offset])?;
            conditions.push(n.with_number(comparison, &call!(n, "subtract", [keys, queries])?, sign * reach as f64)?);
        }
    }
    Ok(conditions)
}

fn rotate(n: &Node) -> Result<Value> {
    let x = by_head(n, 0, "num_heads")?;
    let (leading, features) = (&x.dims()[..3], x.dims()[3]);
    let turned = usize::try_from(n.int("rotary_embedding_dim", 0)).ok().filter(|&len| len > 0).unwrap_or(features);
    let factor = |index: usize| {
        let table = n.input(index)?;
        let by_position =
            n.optional(3).map_or(Ok(table.clone()), |positions| call!(n, "gather", [table, positions]))?;
        call!(n, "expand_dims", [by_position], axis = 1)
    };
    let (cos, sin) = (factor(1)?, factor(2)?);

    // A pair is two neighbours, or an element of each half.
    let (shape, axis) = if n.flag("interleaved") { ([turned / 2, 2], 4) } else { ([2, turned / 2], 3) };
    let pairs = n.reshape(&n.narrow(&x, 3, 0, turned)?, &[leading, &shape].concat())?;
    let member = |at: usize| call!(n, "squeeze", [n.narrow(&pairs, axis, at, 1)?], axes = axis);
    let (first, second) = (member(0)?, member(1)?);
    let times = |x: &Value, y: &Value| call!(n, "multiply", [x, y]);
    let real = call!(n, "subtract", [times(&first, &cos)?, times(&second, &sin)?])?;
    let imaginary = call!(n, "add", [times(&first, &sin)?, times(&second, &cos)?])?;
    let z = n.reshape(&call!(n, "stack", [real, imaginary], axis = axis)?, &[leading, &[turned]].concat())?;
    like_first_input(n, &n.concat(&[z, n.narrow(&x, 3, turned, features - turned)?], 3)?)
}
