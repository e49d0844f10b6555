//! The likeliest labellings, by a beam search over their prefixes.

use super::{BLANK, Frames, NEVER, log_sum};
use crate::array::{Dims, Order, Scalar, View, try_vec};
use crate::engine::{self, pool};
use crate::error::Result;
use crate::ops::arguments::bounded;
use crate::ops::checks::{check_holds, check_shapes};
use crate::ops::custom::{Argument, Call, Cost, Listing, Op, Operator, Outputs, Request, Source};
use crate::ops::nn::sequence::lengths;
use crate::ops::operands::{floats, integers};
use crate::ops::results::{checked_output, result_like};
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use std::iter;

const BEAM_WIDTH: Argument = Argument::int("beam_width", &[Source::Int(1)]).or(25.0);
const COUNT: Argument = Argument::int("count", &[Source::Int(2)]).or(1.0);
const NORMALISE: Argument = Argument::flag("normalise", &[Source::Bool(0)]);

/// Until it is full, a beam multiplies by the number of classes at each step.
const WIDEST: usize = 1 << 16;

pub const OPS: &[Op] = &[Op::new(
    "ctc_beam",
    "The count likeliest labellings that a beam search finds, best first and padded with zeros. The logits are [batch, \
     time, classes], and log-probabilities unless normalise is set. A negative blank is the last class.",
    &Search,
)
.cost(Cost::Quadratic)
.inputs(&[floats("logits"), integers("logit_lengths")])
.outputs(&[integers("labels"), floats("log_probabilities"), integers("label_lengths")])
.arguments(&[BLANK, BEAM_WIDTH, COUNT, NORMALISE])
.listed(Listing::ANY_INTS)];

/// A labelling that is not empty: the number of the one without its last label, and that label.
type Link = (usize, usize);

/// A labelling, and the log-probabilities of its alignments so far: those that end in a blank, in a label, and all.
#[derive(Clone, Copy)]
struct Prefix {
    link: Option<Link>,
    on_blank: f64,
    on_label: f64,
    total: f64,
}

impl Prefix {
    /// The log-probability of the alignments after which `label` would count as a new one.
    fn before(&self, label: usize) -> f64 {
        if self.link.is_some_and(|(_, last)| last == label) { self.on_blank } else { self.total }
    }
}

struct Beam {
    /// Best first.
    prefixes: Vec<Prefix>,
    /// Each labelling that has been in the beam. Its number is one more than its place, and 0 is the empty one.
    links: IndexSet<Link, RandomState>,
}

impl Beam {
    fn new() -> Self {
        Self {
            prefixes: vec![Prefix { link: None, on_blank: 0.0, on_label: NEVER, total: 0.0 }],
            links: IndexSet::default(),
        }
    }

    fn number(&self, prefix: &Prefix) -> usize {
        prefix.link.and_then(|link| self.links.get_index_of(&link)).map_or(0, |place| place + 1)
    }

    fn advance(&mut self, frame: &[f64], blank: usize, width: usize) -> Result {
        // Each prefix has a row of candidates, with itself in the place of the blank.
        let mut candidates = try_vec(self.prefixes.len().saturating_mul(frame.len()))?;
        let mut rows = try_vec(self.prefixes.len())?;
        for (row, prefix) in self.prefixes.iter().enumerate() {
            let number = self.number(prefix);
            rows.push((number, row));
            candidates.extend(frame.iter().enumerate().map(|(label, log)| {
                let total = prefix.before(label) + log;
                Prefix { link: Some((number, label)), on_blank: NEVER, on_label: total, total }
            }));
        }
        rows.sort_unstable();
        for (row, prefix) in self.prefixes.iter().enumerate() {
            let on_label = prefix.link.map_or(NEVER, |(parent, label)| {
                let repeated = prefix.on_label + frame[label];
                // A parent that is in the beam leads to this same labelling.
                let Ok(place) = rows.binary_search_by_key(&parent, |&(number, _)| number) else { return repeated };
                log_sum([
                    repeated,
                    std::mem::replace(&mut candidates[rows[place].1 * frame.len() + label].total, NEVER),
                ])
            });
            let on_blank = prefix.total + frame[blank];
            candidates[row * frame.len() + blank] =
                Prefix { link: prefix.link, on_blank, on_label, total: log_sum([on_blank, on_label]) };
        }

        candidates.retain(|candidate| candidate.total != NEVER);
        let better = |a: &Prefix, b: &Prefix| b.total.total_cmp(&a.total).then(a.link.cmp(&b.link));
        if candidates.len() > width {
            candidates.select_nth_unstable_by(width, better);
            candidates.truncate(width);
        }
        candidates.sort_unstable_by(better);
        self.links.try_reserve(candidates.len()).map_err(|_| error!("cannot allocate a beam of width {width}"))?;
        self.links.extend(candidates.iter().filter_map(|candidate| candidate.link));
        self.prefixes = candidates;
        Ok(())
    }

    fn labels_in_reverse(&self, prefix: &Prefix) -> impl Iterator<Item = u64> {
        let earlier = |&(parent, _): &Link| parent.checked_sub(1).map(|place| self.links[place]);
        iter::successors(prefix.link, earlier).map(|(_, label)| label as u64)
    }
}

struct Search;

impl Operator for Search {
    /// With the width of the beam.
    type Plan = (Frames, usize);

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Self::Plan> {
        let (frames, width) = (Frames::of(request, 0)?, bounded(request, &BEAM_WIDTH, 1..=WIDEST)?);
        let count = bounded(request, &COUNT, 1..=width)?;
        check_shapes(request, 1, &[("logit_lengths", &[frames.batch])])?;
        check_holds("logit_lengths", request.input(1).dtype, frames.classes - 1)?;
        let dims = [frames.batch, count, frames.steps];
        let integers = |dims: &[usize]| checked_output(request.input(1).dtype, Dims::from_slice(dims), Order::C);
        outputs.extend([integers(&dims)?, result_like(request.input(0), &dims[..2])?, integers(&dims[..2])?]);
        Ok((frames, width))
    }

    fn run(&self, &(frames, width): &Self::Plan, call: &Call) -> Result {
        let lengths = lengths("logit_lengths", &call.inputs[1], frames.steps)?;
        let normalise = call.request().flag(&NORMALISE)?;
        call.outputs
            .iter()
            .zip([0.0, NEVER, 0.0])
            .try_for_each(|(output, none)| engine::fill(Scalar::Float(none), output))?;
        pool::for_each(frames.batch, frames.nanos(width.saturating_mul(10 * frames.classes)), |examples| {
            for example in examples {
                let (mut beam, logs) =
                    (Beam::new(), frames.read(&call.inputs[0], example, lengths[example], normalise)?);
                logs.chunks(frames.classes).try_for_each(|frame| beam.advance(frame, frames.blank, width))?;
                for (rank, prefix) in beam.prefixes.iter().take(call.outputs[1].dims()[1]).enumerate() {
                    let output = |output: usize| call.outputs[output].index(0, example).index(0, rank);
                    let mut labels = try_vec(lengths[example] as usize)?;
                    labels.extend(beam.labels_in_reverse(prefix));
                    labels.reverse();
                    engine::copy(&View::of_slice(&labels), &output(0).narrow(0, 0..labels.len()))?;
                    engine::fill(Scalar::Float(prefix.total), &output(1))?;
                    engine::fill(Scalar::Unsigned(labels.len() as u64), &output(2))?;
                }
            }
            Ok(())
        })
    }
}
