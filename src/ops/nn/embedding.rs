//! Looking up embeddings.

use crate::array::{DTypes, Dims, Order};
use crate::engine::{self, gather::gather, indices};
use crate::error::Result;
use crate::ops::checks::check_alike;
use crate::ops::custom::{Argument, Call, Listing, Op, Operator, Outputs, Request, Source};
use crate::ops::operands::values;
use crate::ops::results::{checked_output, stacked};

const PARTITION_MODE: Argument = Argument::int("partition_mode", &[Source::Int(0)]).or(0.0);

pub const OPS: &[Op] = &[Op::new(
    "embedding_lookup",
    "The rows of a table that the last operand's indices name. With several tables, the indices name whole tables, \
     which are stacked. partition_mode has no effect.",
    &Lookup,
)
.inputs(&[values("table"), values("operands").variadic()])
.outputs(&[values("z")])
.arguments(&[PARTITION_MODE])
.listed(Listing { inputs: Some(2), ..Listing::ints(1) })];

struct Lookup;

impl Operator for Lookup {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (table, tables) = (request.input(0), request.input_count() - 1);
        let indices = request.input(tables);
        DTypes::NUMBERS.check(format_args!("input {tables} (indices)"), indices.dtype)?;
        (1..tables).try_for_each(|other| check_alike(("a table", request.input(other)), ("the first", table)))?;
        let dims: Dims = match table.dims() {
            whole if tables > 1 => stacked(indices.len(), whole),
            [_, row @ ..] => indices.dims().iter().chain(row).copied().collect(),
            [] => bail!("the table has shape []; it must have rank 1 or more"),
        };
        outputs.push(checked_output(table.dtype, dims, Order::C)?);
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let ((indices, tables), z) =
            (call.inputs.split_last().expect("there are two inputs or more"), &call.outputs[0]);
        if let [table] = tables {
            return gather(table, 0, indices, z);
        }
        engine::read_as(indices, &[indices.len()], |indices| indices::check(indices, tables.len()))?;
        engine::to_vec::<i64>(indices)?.into_iter().enumerate().try_for_each(|(place, index)| {
            engine::copy(&tables[index.rem_euclid(tables.len() as i64) as usize], &z.index(0, place))
        })
    }
}
