//! Arrays that the library owns, and what can be done with them.

// Spaced out so that formatting keeps this order, which is the header's.
mod handle;

mod create;

mod access;

mod run;

mod argument;

mod files;

mod dlpack;

pub(super) use argument::{NdopsArgument, positional};
use create::NdopsRelease;
pub(super) use files::c_name;
pub(super) use handle::{NdopsArray, array_type};
