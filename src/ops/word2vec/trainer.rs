//! The arithmetic: a logistic regression of the hidden vector on each row that an example touches.

use super::batch::Batch;
use crate::array::{Float, View, ViewMut};
use crate::engine::{self, Table};
use crate::error::Result;

/// The sigmoid's table covers the logits from minus this to this.
const LOGIT_LIMIT: f64 = 6.0;

/// `tables` are syn0, syn1, syn1_neg, the sigmoid's and the one of negative samples.
pub(super) fn train<F: Float>(batch: &Batch, tables: &[ViewMut; 5], inference: &ViewMut) -> Result {
    let [syn0, syn1, syn1_neg, sigmoid, unigrams] = tables;
    if syn0.is_empty() && inference.is_empty() {
        return Ok(());
    }
    let (width, words) = (syn0.dims()[1], Table(syn0));
    let inference = (!inference.is_empty()).then(|| inference.with_unit_axes(&[1, width]));
    let blank = || engine::filled(F::ZERO, width);
    let mut step = Step {
        hidden: blank()?,
        error: blank()?,
        row: blank()?,
        sigmoid: sigmoid.as_input(),
        rate: 0.0,
        learns: inference.is_none(),
    };
    for example in 0..batch.count {
        let context = batch.contexts.of(example);
        let rows = context.iter().filter_map(|&word| Some((syn0, usize::try_from(word).ok()?)));
        step.start(batch.rates.of(example)[0], rows.chain(inference.iter().map(|vector| (vector, 0))))?;

        for (&node, &code) in
            batch.indices.of(example).iter().zip(batch.codes.of(example)).filter(|(node, _)| **node >= 0)
        {
            step.regress(syn1, node as usize, 1.0 - code as f64, false)?;
        }
        if let (&[positive], &[mut seed]) = (batch.positives.of(example), batch.seeds.of(example)) {
            step.regress(syn1_neg, positive as usize, 1.0, true)?;
            for _ in 0..batch.negatives {
                let negative = draw(&mut seed, batch.is_lone, unigrams.as_input(), syn1_neg.dims()[0]);
                if let Some(negative) = negative.filter(|&row| row != positive as usize) {
                    step.regress(syn1_neg, negative, 0.0, true)?;
                }
            }
        }

        if let Some(vector) = &inference {
            step.correct(&Table(vector), 0)?;
            continue;
        }
        let trained =
            batch.trained.as_ref().map_or(i64::MAX, |counts| counts.of(example).first().copied().unwrap_or(0));
        for (place, &word) in context.iter().enumerate().skip(context.len().saturating_sub(trained.max(0) as usize)) {
            if word >= 0 && batch.locks.of(example).get(place) != Some(&1) {
                step.correct(&words, word as usize)?;
            }
        }
    }
    Ok(())
}

/// The next negative sample, by the linear congruence of the original word2vec. An entry that names no row stands
/// for any but the first.
fn draw(seed: &mut i64, is_signed: bool, unigrams: &View, rows: usize) -> Option<usize> {
    *seed = seed.wrapping_mul(25_214_903_917).wrapping_add(11);
    let bits = if is_signed { (*seed >> 16).unsigned_abs() } else { *seed as u64 >> 16 };
    let listed = usize::try_from(unigrams.scalar(bits as usize % unigrams.len()).to::<i64>()).ok();
    listed.filter(|&row| row < rows).or_else(|| Some((*seed as usize).checked_rem(rows - 1)? + 1))
}

struct Step<'a, F> {
    hidden: Vec<F>,
    /// What the rows behind the hidden vector should move by.
    error: Vec<F>,
    row: Vec<F>,
    sigmoid: &'a View<'a>,
    rate: f64,
    learns: bool,
}

impl<F: Float> Step<'_, F> {
    /// The hidden vector becomes the mean of these rows.
    fn start<'a>(&mut self, rate: f64, rows: impl Iterator<Item = (&'a ViewMut<'a>, usize)>) -> Result {
        let mut count = 0;
        self.rate = rate;
        self.hidden.fill(F::ZERO);
        self.error.fill(F::ZERO);
        for (table, row) in rows {
            Table(table).load(row, &mut self.row)?;
            add_scaled(&mut self.hidden, F::ONE, &self.row);
            count += 1;
        }
        if count > 1 {
            self.hidden.iter_mut().for_each(|sum| *sum = sum.div(F::from_i64(count)));
        }
        Ok(())
    }

    /// Beyond the table, the sigmoid is 0 or 1 if it `saturates`, and otherwise nothing is learnt.
    fn regress(&mut self, table: &ViewMut, row: usize, label: f64, saturates: bool) -> Result {
        Table(table).load(row, &mut self.row)?;
        let logit = dot(&self.hidden, &self.row).convert::<f64>();
        let place = (logit + LOGIT_LIMIT) * (self.sigmoid.len() as f64 / (2.0 * LOGIT_LIMIT));
        let chance = match place {
            _ if saturates && logit.abs() > LOGIT_LIMIT => f64::from(logit > 0.0),
            0.0.. if (place as usize) < self.sigmoid.len() => self.sigmoid.scalar(place as usize).to(),
            _ => return Ok(()),
        };
        let gain = F::from_f64((label - chance) * self.rate);
        add_scaled(&mut self.error, gain, &self.row);
        if self.learns {
            add_scaled(&mut self.row, gain, &self.hidden);
            Table(table).store(row, &self.row)?;
        }
        Ok(())
    }

    fn correct(&mut self, table: &Table, row: usize) -> Result {
        table.load(row, &mut self.row)?;
        add_scaled(&mut self.row, F::ONE, &self.error);
        table.store(row, &self.row)
    }
}

fn add_scaled<F: Float>(sums: &mut [F], factor: F, terms: &[F]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum = sum.add(factor.mul(*term)));
}

/// In several chains, which the compiler turns into vectors.
fn dot<F: Float>(a: &[F], b: &[F]) -> F {
    let ((a_chunks, a_rest), (b_chunks, b_rest), mut sums) = (a.as_chunks::<16>(), b.as_chunks::<16>(), [F::ZERO; 16]);
    let mut add = |a: &[F], b: &[F]| sums.iter_mut().zip(a).zip(b).for_each(|((sum, a), b)| *sum = sum.add(a.mul(*b)));
    a_chunks.iter().zip(b_chunks).for_each(|(a, b)| add(a, b));
    add(a_rest, b_rest);
    sums.into_iter().fold(F::ZERO, F::add)
}
