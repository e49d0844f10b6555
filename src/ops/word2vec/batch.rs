//! The examples of a call, read and checked.

use super::{NEGATIVES, Places, TRAIN_WORDS};
use crate::array::{Primitive, View};
use crate::engine;
use crate::error::Result;
use crate::ops::arguments::bounded;
use crate::ops::custom::Call;

const MAX_NEGATIVES: usize = 1 << 16;

/// As many items for each example.
pub(super) struct Each<P> {
    items: Vec<P>,
    len: usize,
    step: usize,
}

impl<P: Primitive> Each<P> {
    fn rows(name: &str, view: &View, count: usize) -> Result<Self> {
        let fits = view.is_empty() || count == 1 || view.dims().first() == Some(&count);
        ensure!(fits, "{name} has shape {:?}; it must have a row for each of {count} examples", view.dims());
        let len = view.len() / count.max(1);
        Ok(Self { items: if view.is_empty() { Vec::new() } else { engine::to_vec(view)? }, len, step: len })
    }

    /// One for each example, or one for all.
    fn numbers(name: &str, view: &View, count: usize) -> Result<Self> {
        ensure!(
            view.len() == 1 || view.len() == count,
            "{name} has shape {:?}; it must have 1 or {count} elements",
            view.dims()
        );
        Ok(Self { items: engine::to_vec(view)?, len: 1, step: usize::from(view.len() > 1) })
    }

    fn none() -> Self {
        Self { items: Vec::new(), len: 0, step: 0 }
    }

    pub(super) fn of(&self, example: usize) -> &[P] {
        &self.items[example * self.step..][..self.len]
    }
}

impl Each<i64> {
    /// Refuses a number that is below `least` or beyond the table's rows.
    fn naming_rows(self, name: &str, least: i64, table: &View) -> Result<Self> {
        let rows = if table.is_empty() { 0 } else { table.dims()[0] as i64 };
        match self.items.iter().find(|row| !(least..rows).contains(row)) {
            Some(row) => bail!("{name} holds {row}; it must name one of {rows} rows"),
            None => Ok(self),
        }
    }
}

pub(super) struct Batch {
    pub count: usize,
    pub contexts: Each<i64>,
    pub locks: Each<i64>,
    /// If there are these, only so many words at the end of a context are trained.
    pub trained: Option<Each<i64>>,
    pub indices: Each<i64>,
    pub codes: Each<i64>,
    /// Empty without negative sampling.
    pub positives: Each<i64>,
    pub seeds: Each<i64>,
    pub rates: Each<f64>,
    pub negatives: usize,
    /// libnd4j takes the random numbers of a lone example as signed, and those of a batch as unsigned.
    pub is_lone: bool,
}

impl Batch {
    pub(super) fn read(places: Places, call: &Call) -> Result<Self> {
        let (inputs, request) = (call.inputs, call.request());
        let [syn0, syn1, syn1_neg, sigmoid, unigrams, rates, seeds] =
            std::array::from_fn(|after| &inputs[places.syn0 + after]);
        let (context, positives, is_bag) = (&inputs[places.context], &inputs[places.positives], places.bag.is_some());
        let is_inference = !inputs[places.inference].is_empty();
        let count = match *context.dims() {
            _ if !is_bag => context.len().max(usize::from(is_inference)),
            [count, width] => count * usize::from(width > 0),
            [] | [_] => 1,
            _ => bail!("the context has shape {:?}; it must have rank 2 at most", context.dims()),
        };
        let contexts = match (is_bag, is_inference) {
            (true, _) => Each::rows("the context", context, count)?.naming_rows("the context", i64::MIN, syn0)?,
            (false, false) => Each::numbers("the target", context, count)?.naming_rows("the target", 0, syn0)?,
            (false, true) => Each::none(),
        };
        let indices = Each::rows("indices", &inputs[places.indices], count)?.naming_rows("indices", i64::MIN, syn1)?;
        let codes = Each::rows("codes", &inputs[places.indices + 1], count)?;
        ensure!(
            codes.len <= indices.len,
            "an example has {} codes; it must have no more than its {} indices",
            codes.len,
            indices.len
        );

        let negatives = bounded(&request, &NEGATIVES, 0..=MAX_NEGATIVES)?;
        let (positives, seeds) = if negatives == 0 || positives.is_empty() {
            (Each::none(), Each::none())
        } else {
            ensure!(!unigrams.is_empty(), "the negative table has shape {:?}; it must not be empty", unigrams.dims());
            (
                Each::numbers("positive", positives, count)?.naming_rows("positive", 0, syn1_neg)?,
                Each::numbers("the seed", seeds, count)?,
            )
        };
        ensure!(!sigmoid.is_empty(), "the sigmoid table has shape {:?}; it must not be empty", sigmoid.dims());

        let (mut locks, mut trained) = (Each::none(), None);
        if let Some(place) = places.bag {
            locks = Each::rows("locked", &inputs[place + 1], count)?;
            if !request.flag(&TRAIN_WORDS)? {
                trained = Some(if inputs[place].is_empty() {
                    Each::none()
                } else {
                    Each::numbers("label_count", &inputs[place], count)?
                });
            }
        }
        let (rates, is_lone) =
            (Each::numbers("the learning rate", rates, count)?, if is_bag { context.rank() < 2 } else { count == 1 });
        Ok(Self { count, contexts, locks, trained, indices, codes, positives, seeds, rates, negatives, is_lone })
    }
}
