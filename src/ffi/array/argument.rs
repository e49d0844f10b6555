//! Arguments that are passed by name.

use crate::array::{DType, Scalar};
use crate::error::Result;
use crate::ffi::pointers::{list, utf8};
use crate::ops::custom::named::Named;
use crate::ops::custom::{Argument, Arguments, Kind, Op};
use std::ffi::{c_char, c_int};
use std::iter;

/// An argument of an op, under the name that ndops_schema() gives it. Set the field for its type, and leave the
/// others zero: {"axis", .integer = 1}, {"alpha", .real = 0.5}, {"axes", .list = axes, .length = 2}.
#[repr(C)]
pub struct NdopsArgument {
    pub name: *const c_char,
    /// For an int, a bool or a dtype's code. It also serves for a float that is whole.
    pub integer: i64,
    /// For a float.
    pub real: f64,
    /// For ints. It must not be null, even if its length is 0.
    pub list: *const i64,
    pub length: c_int,
}

impl NdopsArgument {
    unsafe fn add_to(&self, named: &mut Named) -> Result {
        // SAFETY: the exports' contract.
        let argument = named.find(unsafe { utf8(self.name, "an argument's name") }?)?;
        self.check_fields(argument)?;
        match argument.kind {
            Kind::Ints => {
                // SAFETY: the exports' contract.
                let values = unsafe { list(self.list, self.length, argument.name) }?;
                named.set(argument, values.iter().map(|&value| Scalar::Signed(value)))
            }
            Kind::Float if self.integer == 0 => named.set(argument, iter::once(Scalar::Float(self.real))),
            Kind::Int | Kind::Bool | Kind::Float => named.set(argument, iter::once(Scalar::Signed(self.integer))),
            Kind::DType => {
                DType::from_code(self.integer).map_err(|error| error.within(argument.name))?;
                named.set(argument, iter::once(Scalar::Signed(self.integer)))
            }
        }
    }

    /// A value in the wrong field would otherwise pass for zero.
    fn check_fields(&self, argument: &Argument) -> Result {
        let (has_integer, has_real, has_list) = (self.integer != 0, self.real != 0.0, !self.list.is_null());
        let (is_right, fields) = match argument.kind {
            Kind::Ints => (has_list && !has_integer && !has_real, "`list` and `length`"),
            Kind::Float => (!(has_list || has_integer && has_real), "`real`"),
            Kind::Int | Kind::Bool | Kind::DType => (!has_real && !has_list, "`integer`"),
        };
        ensure!(is_right, "argument {} must be given in {fields}, with the other fields zero", argument.name);
        Ok(())
    }
}

#[inline]
pub(in crate::ffi) unsafe fn positional(
    op: &Op,
    input_count: usize,
    arguments: *const NdopsArgument,
    count: c_int,
) -> Result<Arguments<'static>> {
    if count == 0 && !op.takes_arguments() {
        return Ok(Arguments::default());
    }
    let mut named = Named::new(op, input_count);
    // SAFETY: the exports' contract.
    unsafe { list(arguments, count, "the arguments")?.iter().try_for_each(|argument| argument.add_to(&mut named)) }?;
    named.finish()
}
