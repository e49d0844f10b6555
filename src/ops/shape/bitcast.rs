//! Reads an array's bits as another dtype.

use super::prelude::*;
use std::cmp::Ordering::{Equal, Greater, Less};

const DTYPE: Argument = Argument::dtype("dtype", &[Source::Input(1), Source::Int(0)]);

pub const OPS: &[Op] = &[Op::new(
    "bitcast",
    "The bits of x as another dtype. A narrower one adds a last axis for the pieces, and a wider one takes it away.",
    &Bitcast,
)
.synonyms(&["BitCast"])
.inputs(&[X, shaping("dtype").optional()])
.outputs(&[Z])
.arguments(&[DTYPE])
.overlap_safe()
.listed(Listing::ints(1))];

struct Bitcast;

impl Operator for Bitcast {
    type Plan = DType;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<DType> {
        let x = request.input(0);
        let (dtype, mut dims) = (arguments::dtype_or(request, &DTYPE, x.dtype)?, Dims::from_slice(x.dims()));
        if x.is_shapeless() {
            outputs.push(Output::like(x, dtype));
            return Ok(dtype);
        }
        match dtype.size().cmp(&x.dtype.size()) {
            Less => dims.push(x.dtype.size() / dtype.size()),
            Equal => {}
            Greater => {
                let pieces = dtype.size() / x.dtype.size();
                ensure!(
                    dims.pop() == Some(pieces),
                    "x has shape {:?}; to make {dtype} from {}, its last axis must have length {pieces}",
                    x.dims(),
                    x.dtype
                );
            }
        }
        outputs.push(checked_output(dtype, dims, x.order())?);
        Ok(dtype)
    }

    fn run(&self, &dtype: &DType, call: &Call) -> Result {
        let (x, z) = (&call.inputs[0], &call.outputs[0]);
        DTypes::of(&[dtype]).check("output 0 (z)", z.dtype)?;
        match dtype.size().cmp(&x.dtype.size()) {
            Less => engine::copy(&x.split_elements(dtype)?, z),
            Equal => engine::copy(&x.reinterpret(dtype), z),
            Greater => engine::copy(x, &z.split_elements(x.dtype)?),
        }
    }
}
