//! Any function of a code, as a table.

use super::affine::range_of;
use crate::array::{Array, DType, DTypes, Order};
use crate::engine::copy;
use crate::engine::gather::gather;
use crate::error::Result;
use crate::ops::custom::{Call, Op, Operand, Operator, Output, Outputs, Request};
use crate::ops::operands::values;

pub const OPS: &[Op] = &[Op::new(
    "quantized_lookup",
    "The table's entry for each code. It has one for every value of x's dtype, from the lowest to the highest.",
    &Lookup,
)
.inputs(&[Operand::new("x", DTypes::of(&[DType::I8, DType::U8, DType::I16, DType::U16])), values("table")])
.outputs(&[values("z")])
.overlap_safe()];

struct Lookup;

impl Operator for Lookup {
    type Plan = ();

    fn plan(&self, request: &Request, outputs: &mut Outputs) -> Result {
        let (x, table) = (request.input(0), request.input(1));
        let count = range_of(x.dtype).count();
        ensure!(table.has_dims(&[count]), "table has shape {:?}; for {} it must be [{count}]", table.dims(), x.dtype);
        outputs.push(Output::new(table.dtype, x.dims().into(), x.order()));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let (x, table, z) = (&call.inputs[0], &call.inputs[1], &call.outputs[0]);
        // A negative index counts from the end, so that is where the negative codes' entries go.
        let (count, negative) = (table.len(), range_of(x.dtype).start().unsigned_abs() as usize);
        let mut rolled = Array::recycled(z.dtype, &[count], Order::C)?;
        copy(&table.narrow(0, negative..count), &rolled.view_mut().narrow(0, 0..count - negative))?;
        copy(&table.narrow(0, 0..negative), &rolled.view_mut().narrow(0, count - negative..count))?;
        gather(&rolled.view(), 0, x, z)
    }
}
