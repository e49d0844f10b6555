//! `softmax(scale·q·kᵀ + mask)·v`, a block of queries at a time, so that the scores stay in cache.

use super::nest::Pieces;
use super::{Workspace, copy, isolating, map_lines, matmul, matmul_plus, pool};
use crate::array::{DType, Dims, Scalar, View, ViewMut, overlap};
use crate::error::Result;
use crate::kernels::gemm::{Gemm, Scaling};
use crate::kernels::softmax;

/// The scores of one block, unless that would leave it fewer than `LEAST_QUERIES`.
const BLOCK_BYTES: usize = 256 << 10;
/// Each block packs the keys and values again, which so many queries repay.
const LEAST_QUERIES: usize = 192;

/// Operands of any layout and dtype. Their leading axes are alike, and number the heads.
#[derive(Clone)]
pub struct Attention<'a> {
    /// `[.., queries, features]`.
    pub queries: View<'a>,
    /// `[.., keys, features]`.
    pub keys: View<'a>,
    /// `[.., keys, outputs]`.
    pub values: View<'a>,
    /// Added to the scaled scores. It broadcasts to `[.., queries, keys]`.
    pub mask: Option<View<'a>>,
    pub scale: f64,
    /// What to compute in: float32 or float64.
    pub dtype: DType,
}

impl Attention<'_> {
    /// Fills `output`, which is `[.., queries, outputs]`, and `weights`, which are `[.., queries, keys]`.
    pub fn run(&self, output: &ViewMut, weights: Option<&ViewMut>) -> Result {
        let outputs = [output, weights.unwrap_or(output)];
        self.isolated(&self.queries, &outputs, |whole, _| {
            let (gemm, blocks) = (Gemm::for_dtype(self.dtype), self.blocks());
            pool::for_each(self.heads() * blocks.count, self.nanos(), |tasks| {
                let work = Workspace::new(self.dtype);
                let scores = work.blank(&[blocks.len, self.counts().1])?;
                for task in tasks {
                    let (head, (first, count)) = (task / blocks.count, blocks.get(task % blocks.count));
                    let (block, scores) = (whole.head(head).block(first, count), scores.narrow(0, 0..count));
                    let part = |array| matrix_of(array, head).narrow(0, first..first + count);
                    block.score(&gemm, &scores)?;
                    normalise(&scores)?;
                    weights.map_or(Ok(()), |weights| copy(scores.as_input(), &part(weights)))?;
                    matmul(&gemm, scores.as_input(), &block.values, None, &part(output), Scaling::sum(0))?;
                }
                Ok(())
            })
        })
    }

    /// The gradients of the queries, keys and values, given that of the output. The scores are computed again.
    pub fn gradients(&self, dz: &View, gradients: [&ViewMut; 3]) -> Result {
        self.isolated(dz, &gradients, |whole, dz| {
            pool::for_each(self.heads(), self.nanos().saturating_mul(3), |mut heads| {
                heads.try_for_each(|head| {
                    whole.head(head).gradients_of_head(&matrix_of(dz, head), gradients.map(|all| matrix_of(all, head)))
                })
            })
        })
    }

    fn gradients_of_head(&self, dz: &View, [dqueries, dkeys, dvalues]: [ViewMut; 3]) -> Result {
        let (work, blocks) = (Workspace::new(self.dtype), self.blocks());
        let (gemm, dims) = (work.gemm(), [blocks.len, self.counts().1]);
        let (scores, dscores) = (work.blank(&dims)?, work.blank(&dims)?);
        let (key_sums, value_sums) = (work.blank(dkeys.dims())?, work.blank(dvalues.dims())?);
        for (first, count) in (0..blocks.count).map(|block| blocks.get(block)) {
            let (block, dz) = (self.block(first, count), dz.narrow(0, first..first + count));
            let (scores, dscores) = (scores.narrow(0, 0..count), dscores.narrow(0, 0..count));
            block.score(&gemm, &scores)?;
            matmul(&gemm, &dz, &self.values.swap_axes(0, 1), None, &dscores, Scaling::sum(0))?;
            map_lines(&softmax::gradient_kernel(self.dtype), &[scores.as_input(), dscores.as_input()], 1, &dscores)?;
            normalise(&scores)?;

            let (weights, dscores, held) = (scores.as_input(), dscores.as_input(), i64::from(first > 0));
            matmul(&gemm, &weights.swap_axes(0, 1), &dz, None, &value_sums, Scaling::sum(held))?;
            matmul(&gemm, &dscores.swap_axes(0, 1), &block.queries, None, &key_sums, self.scaling(held))?;
            matmul(&gemm, dscores, &self.keys, None, &dqueries.narrow(0, first..first + count), self.scaling(0))?;
        }
        copy(key_sums.as_input(), &dkeys)?;
        copy(value_sums.as_input(), &dvalues)
    }

    /// Calls `then` with the mask broadcast, and with operands and an `extra` one that the outputs do not overlap.
    fn isolated(&self, extra: &View, outputs: &[&ViewMut], then: impl FnOnce(&Attention, &View) -> Result) -> Result {
        if outputs.iter().all(|output| output.is_empty()) {
            return Ok(());
        }
        let mut score_dims = Dims::from_slice(self.queries.dims());
        score_dims[self.queries.rank() - 1] = self.counts().1;
        let inputs = [&self.queries, &self.keys, &self.values, self.mask.as_ref().unwrap_or(extra), extra];
        let at_risk = |input: &View| outputs.iter().any(|output| overlap::may_overlap(input, output.as_input()));
        isolating(&inputs, at_risk, |inputs| {
            let [queries, keys, values] = [0, 1, 2].map(|input| inputs[input].clone());
            let mask = self.mask.as_ref().map(|_| inputs[3].broadcast(&score_dims)).transpose()?;
            then(&Attention { queries, keys, values, mask, scale: self.scale, dtype: self.dtype }, inputs[4])
        })
    }

    fn heads(&self) -> usize {
        self.queries.dims()[..self.queries.rank() - 2].iter().product()
    }

    /// How many queries and keys a head has.
    fn counts(&self) -> (usize, usize) {
        let axis = self.queries.rank() - 2;
        (self.queries.dims()[axis], self.keys.dims()[axis])
    }

    fn blocks(&self) -> Pieces {
        let (queries, keys) = self.counts();
        Pieces::even(queries, (BLOCK_BYTES / self.dtype.size() / keys.max(1)).max(LEAST_QUERIES))
    }

    fn nanos(&self) -> usize {
        let products = self.counts().0.saturating_mul(self.keys.len() + self.values.len());
        (products / 200 * self.dtype.size()).saturating_add(self.heads().saturating_mul(1000))
    }

    fn scaling(&self, held: i64) -> Scaling {
        Scaling { alpha: Scalar::Float(self.scale), ..Scaling::sum(held) }
    }

    fn head(&self, head: usize) -> Self {
        let [queries, keys, values] = [&self.queries, &self.keys, &self.values].map(|all| matrix_of(all, head));
        Self { queries, keys, values, mask: self.mask.as_ref().map(|mask| matrix_of(mask, head)), ..*self }
    }

    /// Some queries of a single head.
    fn block(&self, first: usize, count: usize) -> Self {
        let mask = self.mask.as_ref().map(|mask| mask.narrow(0, first..first + count));
        Self { queries: self.queries.narrow(0, first..first + count), mask, ..self.clone() }
    }

    fn score(&self, gemm: &Gemm, scores: &ViewMut) -> Result {
        let keys = self.keys.swap_axes(0, 1);
        match &self.mask {
            Some(mask) => matmul_plus(gemm, [&self.queries, &keys], None, mask, scores, self.scaling(1), None),
            None => matmul(gemm, &self.queries, &keys, None, scores, self.scaling(0)),
        }
    }
}

fn normalise(scores: &ViewMut) -> Result {
    map_lines(&softmax::kernel(scores.dtype), &[scores.as_input()], 1, scores)
}

/// The matrix at a position, counted in c order, on the leading axes.
fn matrix_of<'a, Access: Clone>(array: &View<'a, Access>, mut position: usize) -> View<'a, Access> {
    (0..array.rank() - 2).rev().fold(array.clone(), |part, axis| {
        let (len, rest) = (array.dims()[axis], position);
        position /= len;
        part.index(axis, rest % len)
    })
}
