//! Ops that are declared once, with named operands and arguments, and called by hash.

mod argument;
mod call;
mod declaration;
mod description;
mod execute;
mod hash;
pub mod named;
mod output;
pub mod registry;
mod request;
pub mod schema;
mod shelf;
mod steps;
mod stored;
pub mod tally;

pub use argument::{Argument, Arguments, Kind, Source, try_list};
pub use call::{Call, Mode};
pub use declaration::{Cost, Listing, Nature, Op, Operand, declared};
pub use description::{Description, Signature};
pub use execute::{block_kernel, execute, execute_as_view, execute_flat, execute_with, infer, plan_outputs};
pub use hash::hash;
pub use output::{Output, Outputs};
pub use request::{Input, Request};
pub use shelf::Shelf;
pub use steps::{Operator, Run, Viewer, Viewing};
pub use stored::StoredPlan;
