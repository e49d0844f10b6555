//! One step of word2vec for each example of a batch, on tables that many threads may share.
//!
//! Skip-gram is the bag of words with a context of one, so both ops are one computation.

mod batch;
mod trainer;

use super::custom::{Argument, Call, Cost, Listing, Op, Operator, Outputs, Request, Source};
use super::isolation::sparing_each;
use super::operands::{floats, integers, numbers};
use super::results::like_inputs;
use crate::array::DType;
use crate::engine;
use crate::error::Result;
use crate::ops::checks::dims_of;
use batch::Batch;

const WORKERS: Argument = Argument::int("workers", &[Source::Int(0)]).or(1.0);
const NEGATIVES: Argument = Argument::int("negative_samples", &[Source::Int(1)]).or(0.0);
const TRAIN_WORDS: Argument = Argument::flag("train_words", &[Source::Bool(0)]).or(1.0);

/// Declares an op whose outputs are its inputs, of which it changes those marked `updates`.
macro_rules! in_place {
    ($op:expr; $($place:literal $role:ident $operand:expr,)+) => {
        $op.inputs(&[$($operand),+]).outputs(&[$($operand.$role($place)),+]).overlap_safe().listed(Listing::IN_PLACE)
    };
}

const SKIPGRAM: Op = in_place! {
    Op::new(
        "skipgram",
        "Trains each target's row of syn0 to predict the codes of its rows of syn1, and its positive row of syn1_neg \
         among sampled ones. Negative indices are padding. An inference vector is trained instead, and alone. Examples \
         go in order on the calling thread, whatever the workers.",
        &Word2Vec(Places { context: 0, positives: 1, indices: 2, syn0: 4, bag: None, inference: 11 }),
    ).cost(Cost::Quadratic)
    .arguments(&[WORKERS, NEGATIVES]);
    0 repeats integers("target"),
    1 repeats integers("positive"),
    2 repeats integers("indices"),
    3 repeats integers("codes"),
    4 updates floats("syn0"),
    5 updates floats("syn1"),
    6 updates floats("syn1_neg"),
    7 repeats floats("sigmoid_table"),
    8 repeats numbers("negative_table"),
    9 repeats floats("learning_rate"),
    10 repeats integers("seed"),
    11 updates floats("inference_vector"),
};

const CBOW: Op = in_place! {
    Op::new(
        "cbow",
        "As skipgram, from the mean of each context's rows of syn0. Those that are locked stay as they are, and so \
         without train_words do all but the labels, which end the context.",
        &Word2Vec(Places { context: 2, positives: 1, indices: 3, syn0: 5, bag: Some(12), inference: 14 }),
    ).cost(Cost::Quadratic)
    .arguments(&[WORKERS, NEGATIVES, TRAIN_WORDS]);
    0 repeats integers("target"),
    1 repeats integers("positive"),
    2 repeats integers("context"),
    3 repeats integers("indices"),
    4 repeats integers("codes"),
    5 updates floats("syn0"),
    6 updates floats("syn1"),
    7 updates floats("syn1_neg"),
    8 repeats floats("sigmoid_table"),
    9 repeats numbers("negative_table"),
    10 repeats floats("learning_rate"),
    11 repeats integers("seed"),
    12 repeats integers("label_count"),
    13 repeats integers("locked"),
    14 updates floats("inference_vector"),
};

pub const OPS: &[&[Op]] = &[&[SKIPGRAM, CBOW]];

/// Where an op has its operands. Those that are not named here follow one that is, alike in both ops.
#[derive(Clone, Copy)]
struct Places {
    context: usize,
    positives: usize,
    indices: usize,
    syn0: usize,
    /// The counts of labels, and then the locks.
    bag: Option<usize>,
    inference: usize,
}

struct Word2Vec(Places);

impl Operator for Word2Vec {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let Places { syn0, inference, .. } = self.0;
        let [_, width] = dims_of("syn0", request.input(syn0))?;
        for (name, table) in [("syn1", request.input(syn0 + 1)), ("syn1_neg", request.input(syn0 + 2))] {
            let dims = table.dims();
            ensure!(
                table.is_empty() || matches!(*dims, [_, own] if own == width),
                "{name} has shape {dims:?}; it must be empty, or have rows of {width} as syn0 has"
            );
        }
        let vector = request.input(inference);
        ensure!(
            vector.is_empty() || vector.has_long_axes_of(&[width]),
            "the inference vector has shape {:?}; it must be empty, or [{width}]",
            vector.dims()
        );
        like_inputs(request, inference + 1, outputs)
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let Places { syn0, inference, .. } = self.0;
        let batch = Batch::read(self.0, call)?;
        sparing_each(
            call.inputs,
            call.outputs,
            |input, output| if output.is_empty() { Ok(()) } else { engine::copy(input, output) },
        )?;
        let train = if call.outputs[syn0].dtype == DType::F64 { trainer::train::<f64> } else { trainer::train::<f32> };
        train(
            &batch,
            call.outputs[syn0..].first_chunk().expect("the tables are among the outputs"),
            &call.outputs[inference],
        )
    }
}
