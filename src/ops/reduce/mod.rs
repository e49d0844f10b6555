//! Reductions. Each is a formula for its terms, one of a few folds, and a formula for its result.

mod by_mode;
mod distance;
pub mod gradient;
mod moments;
mod norm;
pub mod operator;
pub mod position;
mod reducer;
pub mod statistics;
pub mod totals;
pub mod truth;

pub(super) use reducer::Reducer;

pub const OPS: &[&[super::custom::Op]] =
    &[by_mode::OPS, gradient::OPS, moments::OPS, norm::OPS, position::OPS, statistics::OPS, totals::OPS, truth::OPS];
pub const LEGACY: &[&[super::legacy::Row]] =
    &[distance::LEGACY, position::LEGACY, statistics::LEGACY, totals::LEGACY, truth::LEGACY];

/// What every file of this family uses.
mod prelude {
    pub(super) use super::reducer::{Empty, Reducer};
    pub use crate::kernels::fold;
    pub(crate) use crate::kernels::formula::formulas;
    pub use crate::ops::legacy::{Family::*, Row};
}
