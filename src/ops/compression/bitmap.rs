//! The form with two bits for each element: in the low half of a word whether it gave a whole step, and in the high
//! half whether it is negative. The sign alone stands for half a step.

use super::{FORM, STEP, UPDATED, read_form, step};
use crate::array::{DType, Scalar, View, ViewMut};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::{Params, select};
use crate::ops::custom::{Call, Listing, Op, Operator, Output, Outputs, Request};
use crate::ops::dtypes::rounded;
use crate::ops::mapping::apply;
use crate::ops::operands::{floats, integers};
use crate::ops::utilities::threshold::{HEADER_WORDS, Header};

const KIND: i32 = 1;
const PER_WORD: usize = 16;

pub const OPS: &[Op] = &[
    Op::new(
        "encode_bitmap",
        "Marks and counts the elements whose magnitude reaches the threshold, and takes the threshold from each. Any \
         other negative one that reaches half of it gives half.",
        &Encode,
    )
    .inputs(&[floats("x")])
    .outputs(&[UPDATED, FORM, integers("count")])
    .arguments(&[STEP])
    .overlap_safe()
    .listed(Listing { floats: 1, ..Listing::IN_PLACE }),
    Op::new("decode_bitmap", "Adds to x what encode_bitmap took.", &Decode)
        .inputs(&[floats("x"), FORM])
        .outputs(&[UPDATED])
        .overlap_safe()
        .listed(Listing::IN_PLACE),
];

formulas! {
    HALF_STEPS: reals = |x; step| select(x >= step, 2.0, select(x <= -step, -2.0, select(x <= -0.5 * step, -1.0, 0.0)));
    MOVED: reals = |x, halves; half_step| select(halves == 0.0, x, x + halves * half_step);
}

fn form_len(len: usize) -> usize {
    HEADER_WORDS + len / PER_WORD + 1
}

/// Moves each element by its number of half steps.
fn shift(x: &View, halves: &[i8], step: f64, z: &ViewMut) -> Result {
    engine::read_as(&View::of_slice(halves), x.dims(), |halves| apply(MOVED, &[step / 2.0], &[x, halves], &[z]))
}

struct Encode;

impl Operator for Encode {
    type Plan = Header;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Header> {
        let (x, step) = (request.input(0), step(request)?);
        outputs.extend([
            Output::like(x, x.dtype),
            Output::vector(DType::I32, form_len(x.len())),
            Output::scalar(DType::I32),
        ]);
        Ok(Header { entries: x.len(), step })
    }

    fn run(&self, header: &Header, call: &Call) -> Result {
        let (x, step) = (&call.inputs[0], rounded(header.step.into(), call.inputs[0].dtype));
        let (mut halves, mut words) = (engine::filled(0i8, x.len())?, engine::filled(0, form_len(x.len()))?);
        let kernel = (HALF_STEPS.kernel)(x.dtype);
        let params = Params::new(&kernel, [step.into()]);
        engine::write_as(&ViewMut::of_mut_slice(&mut halves), x.dims(), |halves| {
            engine::map(&kernel, &params, &[x], &[halves])
        })?;
        words[..HEADER_WORDS].copy_from_slice(&header.words(x.len(), KIND));
        for (word, halves) in words[HEADER_WORDS..].iter_mut().zip(halves.chunks(PER_WORD)) {
            *word = halves
                .iter()
                .rfold(0, |word, &halves| word << 1 | i32::from(halves.abs() == 2) | i32::from(halves < 0) << PER_WORD);
        }
        shift(x, &halves, -step, &call.outputs[0])?;
        engine::copy(&View::of_slice(&words), &call.outputs[1])?;
        engine::fill(Scalar::Unsigned(halves.iter().filter(|&&halves| halves != 0).count() as u64), &call.outputs[2])
    }
}

struct Decode;

impl Operator for Decode {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (x, words) = (request.input(0), request.input(1).len());
        let needed = HEADER_WORDS + x.len().div_ceil(PER_WORD);
        ensure!(words >= needed, "the form has {words} words; it must have {needed} for {} elements", x.len());
        outputs.push(Output::like(x, x.dtype));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let x = &call.inputs[0];
        let ((header, words), mut halves) = (read_form(&call.inputs[1], KIND, x.len())?, engine::filled(0i8, x.len())?);
        for (word, halves) in words[HEADER_WORDS..].iter().zip(halves.chunks_mut(PER_WORD)) {
            for (bit, halves) in halves.iter_mut().enumerate() {
                *halves = [[0, -1], [2, -2]][(word >> bit & 1) as usize][(word >> (bit + PER_WORD) & 1) as usize];
            }
        }
        shift(x, &halves, rounded(header.step.into(), x.dtype), &call.outputs[0])
    }
}
