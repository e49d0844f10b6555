//! Reductions. Each is a formula for its terms, one of a few folds, and a formula for its result.

pub mod distance;
mod operator;
pub mod position;
mod reducer;
pub mod statistics;
pub mod totals;
pub mod truth;

pub(super) use reducer::Reducer;

/// What every file of this family uses.
mod prelude {
    pub(super) use super::reducer::{Empty, Reducer};
    pub use crate::kernels::fold;
    pub(crate) use crate::kernels::formula::formulas;
    pub use crate::ops::legacy::{Family::*, Row};
}
