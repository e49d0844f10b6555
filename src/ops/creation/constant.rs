//! Arrays of one value.

use crate::ops::operands::values;
use crate::ops::shape::prelude::*;

const SHAPE: Argument = Argument::ints("shape", &[Source::Input(0)]);
const VALUE: Argument =
    Argument::float("value", &[Source::Input(1), Source::Float(0), Source::Int(0), Source::Bool(0)]);
const LISTED_DTYPE: Argument = Argument { sources: &[Source::Int(1), Source::DType(0)], ..arguments::FLOAT_DTYPE };
const VALUE_INPUT: Operand = values("value").optional();

pub const OPS: &[Op] = &[
    Constant(created, Some(ZERO))
        .op("create", "Zeros of the shape, stored in c order (99) or f order (102).")
        .inputs(&[shaping("shape")])
        .arguments(&[arguments::ORDER, LISTED_DTYPE])
        .listed(Listing::ints(1)),
    Constant(filled, None)
        .op("fill", "An array of the shape, filled with a value, whose type gives the dtype by default.")
        .inputs(&[shaping("shape"), VALUE_INPUT])
        .arguments(&[VALUE, arguments::DTYPE])
        .listed(Listing { floats: -2, ..Listing::PLAIN }),
    Constant(|request| Ok(like_x(request)), None)
        .op("fill_as", "An array of the shape and dtype of x, filled with a value.")
        .synonyms(&["filllike", "fill_like"])
        .inputs(&[X, VALUE_INPUT])
        .arguments(&[VALUE])
        .listed(Listing::IN_PLACE),
    Constant(shaped_like_x, Some(Scalar::Signed(1)))
        .op("ones_as", "Ones of the shape of x, and by default of its dtype.")
        .inputs(&[X])
        .arguments(&[arguments::DTYPE]),
    Constant(shaped_like_x, Some(ZERO))
        .op("zeros_as", "Zeros of the shape of x, and by default of its dtype.")
        .synonyms(&["zeroslike", "zeros_like"])
        .inputs(&[X])
        .arguments(&[arguments::DTYPE]),
];

fn created(request: &Request) -> Result<Output> {
    let dtype = arguments::dtype_or(request, &LISTED_DTYPE, DType::F32)?;
    checked_output(dtype, arguments::dims(request, &SHAPE)?, arguments::order(request)?)
}

fn filled(request: &Request) -> Result<Output> {
    let own = match request.input_count() {
        2.. => request.input(1).dtype,
        _ => match request.scalar(&VALUE)? {
            Scalar::Float(_) => DType::F32,
            Scalar::Signed(value) => super::narrowest_index([value]),
            Scalar::Unsigned(_) => DType::Bool,
        },
    };
    checked_output(arguments::dtype_or(request, &arguments::DTYPE, own)?, arguments::dims(request, &SHAPE)?, Order::C)
}

fn shaped_like_x(request: &Request) -> Result<Output> {
    let x = request.input(0);
    Ok(Output::like(x, arguments::dtype_or(request, &arguments::DTYPE, x.dtype)?))
}

/// Holds what describes the result, and its value unless the caller gives that.
struct Constant(fn(&Request) -> Result<Output>, Option<Scalar>);

impl Constant {
    const fn op(&'static self, name: &'static str, doc: &'static str) -> Op {
        Op::new(name, doc, self).outputs(&[Z]).overlap_safe()
    }
}

impl Operator for Constant {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(self.0(request)?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        engine::fill(self.1.map_or_else(|| call.request().scalar(&VALUE), Ok)?, &call.outputs[0])
    }
}
