//! Triangular masks.

use super::count_from;
use crate::kernels::Params;
use crate::ops::elementwise::comparison::LESS_OR_EQUAL;
use crate::ops::shape::prelude::*;

const ROWS: Argument = Argument::int("rows", &[Source::Int(0)]);
/// The matrix is square by default.
const COLUMNS: Argument = Argument::int("columns", &[Source::Int(1), Source::Int(0)]);
const DIAGONAL: Argument = Argument::int("diagonal", &[Source::Int(2)]).or(0.0);

pub const OPS: &[Op] = &[Op::new("tri", "A matrix with ones at and below a diagonal, and zeros above it.", &Tri)
    .outputs(&[Z])
    .arguments(&[ROWS, COLUMNS, DIAGONAL, arguments::FLOAT_DTYPE])
    .listed(Listing { inputs: Some(-2), ints: 1, ..Listing::PLAIN })];

struct Tri;

impl Operator for Tri {
    /// The last column of the first row's ones.
    type Plan = i64;

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result<i64> {
        let (rows, columns, dtype) =
            (request.int(&ROWS)?, request.int(&COLUMNS)?, request.dtype(&arguments::FLOAT_DTYPE)?);
        ensure!(rows >= 0 && columns >= 0, "the shape is [{rows}, {columns}]; a length must not be negative");
        DTypes::VALUES.check("the result", dtype)?;
        outputs.push(Output::new(dtype, Dims::from_slice(&[rows as usize, columns as usize]), Order::C));
        Ok(request.int(&DIAGONAL)?.clamp(-rows, columns))
    }

    fn run(&self, &diagonal: &i64, call: &Call) -> Result {
        let z = &call.outputs[0];
        let (last_ones, columns) = (count_from(diagonal, z.dims()[0])?, count_from(0, z.dims()[1])?);
        let last_ones = View::of_slice(&last_ones).with_unit_axes(&[last_ones.len(), 1]);
        engine::map(&(LESS_OR_EQUAL.kernel)(DType::I64), &Params::NONE, &[&View::of_slice(&columns), &last_ones], &[z])
    }
}
