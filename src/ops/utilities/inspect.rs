//! Statistics for debugging.

use crate::array::{DTypes, Primitive, View, ViewMut};
use crate::error::Result;
use crate::ops::legacy::{self, Family, Invocation};

/// libnd4j's `DebugInfo`.
#[derive(Default)]
#[repr(C)]
pub struct Statistics {
    min: f64,
    max: f64,
    mean: f64,
    deviation: f64,
    zeros: i64,
    positives: i64,
    negatives: i64,
    infinities: i64,
    nans: i64,
}

/// Some of libnd4j's numbered conditions on a value and a target.
#[derive(Clone, Copy)]
pub(super) enum Condition {
    WithinTolerance = 0,
    Below = 2,
    Above = 3,
    Infinite = 8,
    Nan = 9,
    MagnitudeAtLeast = 12,
}

pub fn inspect(x: &View) -> Result<Statistics> {
    DTypes::VALUES.check("the array", x.dtype)?;
    if x.is_empty() {
        // As in libnd4j.
        return Ok(Statistics { max: -1.0, deviation: 1.0, ..Statistics::default() });
    }
    Ok(Statistics {
        min: reduce(&Invocation::named(Family::ReduceSame, "Min"), x)?,
        max: reduce(&Invocation::named(Family::ReduceSame, "Max"), x)?,
        mean: reduce(&Invocation::named(Family::ReduceFloat, "Mean"), x)?,
        deviation: reduce(&Invocation::named(Family::SummaryStats, "SummaryStatsStandardDeviation"), x)?,
        zeros: count(x, Condition::WithinTolerance, 0.0)?,
        positives: count(x, Condition::Above, 0.0)?,
        negatives: count(x, Condition::Below, 0.0)?,
        infinities: count(x, Condition::Infinite, 0.0)?,
        nans: count(x, Condition::Nan, 0.0)?,
    })
}

pub(super) fn count(x: &View, condition: Condition, target: f64) -> Result<i64> {
    const TOLERANCE: f64 = 1e-5;
    let params = [target, TOLERANCE, f64::from(condition as u8)];
    let extras = &|position: usize, _| Some(params[position].into());
    reduce(&Invocation { extras, ..Invocation::named(Family::ReduceLong, "MatchCondition") }, x)
}

fn reduce<P: Primitive>(op: &Invocation, x: &View) -> Result<P> {
    let mut result = [P::ZERO];
    legacy::reduce(op, x, None, false, &ViewMut::of_mut_slice(&mut result))?;
    Ok(result[0])
}
