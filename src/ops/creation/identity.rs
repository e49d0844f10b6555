//! Identity matrices.

use crate::ops::shape::prelude::*;

const ROWS: Argument = Argument::int("rows", &[Source::Input(0), Source::Int(0)]);
/// The matrices are square by default.
const COLUMNS: Argument =
    Argument::int("columns", &[Source::Input(1), Source::Input(0), Source::Int(1), Source::Int(0)]);
const BATCH: Argument = Argument::ints("batch", &[Source::Input(2), Source::Int(2)]);
const DTYPE: Argument = Argument { sources: &[Source::DType(0), Source::Float(0)], ..arguments::FLOAT_DTYPE };
/// The rows, columns and batch, which libnd4j reads as one list wherever it is cut into inputs.
const LENGTHS: Argument = Argument::ints("lengths", &[Source::Int(0)]);
const LENGTHS_AFTER_ORDER: Argument = Argument::ints("lengths", &[Source::Int(1)]);

pub const OPS: &[Op] =
    &[Op::new("eye", "A batch of matrices with ones on the main diagonal, and zeros elsewhere.", &Eye)
        .inputs(&[shaping("rows").optional(), shaping("columns").optional(), shaping("batch").optional()])
        .outputs(&[Z])
        .arguments(&[ROWS, COLUMNS, BATCH, DTYPE])
        .overlap_safe()
        .listed(Listing { inputs: Some(-2), floats: -2, ..Listing::ANY_INTS })];

struct Eye;

impl Operator for Eye {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (order, mut listed) = (arguments::leading_order(request)?, Vec::new());
        if request.input_count() == 0 {
            listed.extend(request.axis_list(if order.is_some() { &LENGTHS_AFTER_ORDER } else { &LENGTHS })?);
        }
        for (input, argument) in [ROWS, COLUMNS, BATCH].iter().enumerate().take(request.input_count()) {
            listed.extend(arguments::input_list(request, input, argument.name)?);
        }
        let dims = match arguments::lengths("the shape", &listed)?[..] {
            [] => return Err(error!("argument rows is missing; pass it as inputs[0] or iArgs[0]").in_signature()),
            [rows] => vec![rows; 2],
            [rows, columns, ref batch @ ..] => [batch, &[rows, columns]].concat(),
        };
        let dtype = arguments::dtype_or(request, &DTYPE, DType::F32)?;
        outputs.push(checked_output(dtype, dims.into(), order.unwrap_or(Order::C))?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let z = &call.outputs[0];
        engine::fill(ZERO, z)?;
        engine::fill(Scalar::Signed(1), &z.diagonal(z.rank() - 2, z.rank() - 1))
    }
}
