//! The form that lists the marked elements.

use super::{FORM, STEP, UPDATED, read_form, step};
use crate::array::{DType, View};
use crate::engine;
use crate::error::Result;
use crate::ops::arguments::length;
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Output, Outputs, Request, Source};
use crate::ops::operands::floats;
use crate::ops::results::like_x;
use crate::ops::utilities::threshold::{HEADER_WORDS, Header, decode, encode, estimate};

const KIND: i32 = 0;
const LIMIT: Argument = Argument::int("limit", &[Source::Int(0)]).or(i32::MAX as f64);

pub const OPS: &[Op] = &[
    Op::new(
        "encode_threshold",
        "Lists the first elements whose magnitude reaches the threshold, up to a limit, and takes the threshold from \
         each. An entry is the position plus 1, with the element's sign. A lone element is not listed.",
        &Encode,
    )
    .inputs(&[floats("x").decides_shapes()])
    .outputs(&[UPDATED, FORM])
    .arguments(&[STEP, LIMIT])
    .overlap_safe()
    .listed(Listing { floats: 1, ..Listing::IN_PLACE }),
    Op::new("decode_threshold", "Adds to x what encode_threshold took.", &Decode)
        .inputs(&[floats("x"), FORM])
        .outputs(&[UPDATED])
        .overlap_safe()
        .listed(Listing::IN_PLACE),
];

struct Encode;

impl Operator for Encode {
    type Plan = Header;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<Header> {
        let (x, step, limit) = (request.input(0), step(request)?, length("limit", request.int(&LIMIT)?)?);
        let entries =
            Some(limit.min(estimate(request.values(0)?, step)? as usize)).filter(|&entries| entries > 1).unwrap_or(0);
        outputs.extend([Output::like(x, x.dtype), Output::vector(DType::I32, HEADER_WORDS + entries)]);
        Ok(Header { entries, step })
    }

    fn run(&self, header: &Header, call: &Call) -> Result {
        let (updated, form) = (&call.outputs[0], &call.outputs[1]);
        engine::copy(&call.inputs[0], updated)?;
        engine::copy(&View::of_slice(&header.words(updated.len(), KIND)), &form.narrow(0, 0..HEADER_WORDS))?;
        engine::write_as(updated, &[updated.len()], |updated| encode(updated, header, form))
    }
}

struct Decode;

impl Operator for Decode {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(like_x(request));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (x, updated) = (&call.inputs[0], &call.outputs[0]);
        let (header, words) = read_form(&call.inputs[1], KIND, x.len())?;
        let Some(entries) = words[HEADER_WORDS..].get(..header.entries) else {
            bail!("the form counts {} entries; it has room for only {}", header.entries, words.len() - HEADER_WORDS)
        };
        engine::read_as(x, &[x.len()], |x| {
            engine::write_as(updated, &[x.len()], |updated| decode(&header, entries, x, updated))
        })
    }
}
