//! The position of the first maximum or minimum, where NaN beats every number.
//!
//! The state is the position and a rank, both `int64`. The higher rank wins; a bool's is 0 or 1 for maxima.

use super::lanes::Columns;
use super::monoid::{Max, Min, MonoidFold};
use super::{Fold, Folding, Positions};
use crate::array::{DType, Primitive};
use crate::kernels::element::{Element, Unaligned, map_lanes, with_primitive};
use crate::kernels::formula::formulas;
use crate::kernels::{LANES, select};
use crate::simd::Isa;
use std::marker::PhantomData;

pub fn position_of_max(dtype: DType) -> Fold {
    with_primitive!(dtype, P => Fold::of::<Extreme<P, true>, 2>((MERGE.kernel)(DType::I64)))
}

pub fn position_of_min(dtype: DType) -> Fold {
    with_primitive!(dtype, P => Fold::of::<Extreme<P, false>, 2>((MERGE.kernel)(DType::I64)))
}

formulas! {
    MERGE: longs -> 2 = |position, rank, other_position, other_rank| {
        let stays = (rank > other_rank) | (rank == other_rank) & (position < other_position);
        [select(stays, position, other_position), rank.max(other_rank)]
    };
}

struct Extreme<P, const MAX: bool>(PhantomData<P>);

impl<P: Primitive, const MAX: bool> Extreme<P, MAX> {
    /// Whether the best so far stays so against a later value.
    #[inline(always)]
    fn holds(best: P, value: P) -> bool {
        (if MAX { value <= best } else { value >= best }) | best.is_nan()
    }

    #[inline(always)]
    fn rank(value: P) -> i64 {
        let ascending = if P::IS_FLOAT {
            // Adding zero makes the two zeros equal.
            let bits = (value.convert::<f64>() + 0.0).to_bits() as i64;
            bits ^ (bits >> 63 & i64::MAX)
        } else {
            value.convert::<i64>() ^ if P::DTYPE == DType::U64 { i64::MIN } else { 0 }
        };
        let rank = if MAX { ascending } else { !ascending };
        if value.is_nan() { i64::MAX } else { rank }
    }

    #[inline(always)]
    fn best_of<I: Isa>(row: &[Unaligned<P>]) -> P {
        if MAX { MonoidFold::<Max, P, P>::row::<I>(row) } else { MonoidFold::<Min, P, P>::row::<I>(row) }
    }

    /// Finds the best value, and then looks for it.
    #[inline(always)]
    fn in_two_passes<I: Isa>(row: &[Unaligned<P>]) -> (usize, P) {
        let best = Self::best_of::<I>(row);
        (if best.is_nan() { find::<I, P>(row, P::is_nan) } else { find::<I, P>(row, |value| value == best) }, best)
    }

    /// Each lane remembers where it saw its best. `None` if there may be a NaN, which this would overlook.
    #[inline(always)]
    fn in_one_pass<I: Isa>(row: &[Unaligned<P>]) -> Option<(usize, P)> {
        let (mut best, mut starts, mut sums) =
            (P::load::<I, LANES>(row.first_chunk()?), [0u32; LANES], [P::ZERO; LANES]);
        // The last chunk reaches back over its neighbour.
        for start in (0..row.len()).step_by(LANES).map(|start| start.min(row.len() - LANES)) {
            let values = P::load::<I, LANES>(row[start..].first_chunk()?);
            for lane in 0..LANES {
                let (value, held) = (values[lane], best[lane]);
                let wins = if MAX { value > held } else { value < held };
                best[lane] = if wins { value } else { held };
                starts[lane] = if wins { start as u32 } else { starts[lane] };
                sums[lane] = sums[lane].add(value);
            }
        }
        let (best, starts, sums) = std::hint::black_box((best, starts, sums));
        if sums.iter().fold(false, |found, sum| found | sum.is_nan()) {
            return None;
        }
        let (winner, mut first) = (Self::best_of::<I>(&map_lanes(best, Unaligned(P::ZERO), Unaligned)), u32::MAX);
        for lane in 0..LANES {
            first = first.min(if best[lane] == winner { starts[lane] + lane as u32 } else { u32::MAX });
        }
        Some((first as usize, winner))
    }

    /// Each column's best value and its row. Without `CARE`, `None` if there may be a NaN.
    #[inline(always)]
    fn down<I: Isa, const N: usize, const CARE: bool>(columns: Columns<P, N>) -> Option<([P; N], [u32; N])> {
        let mut best = columns.row::<I>(0);
        let (mut best_row, mut sums) = ([0u32; N], best);
        for row in 1..columns.rows() {
            let values = columns.row::<I>(row);
            for lane in 0..N {
                let (value, held) = (values[lane], best[lane]);
                let wins = if CARE {
                    !Self::holds(held, value)
                } else if MAX {
                    value > held
                } else {
                    value < held
                };
                best[lane] = if wins { value } else { held };
                best_row[lane] = if wins { row as u32 } else { best_row[lane] };
                sums[lane] = sums[lane].add(value);
            }
        }
        let (best, best_row, sums) = std::hint::black_box((best, best_row, sums));
        (CARE || !sums.iter().fold(false, |found, sum| found | sum.is_nan())).then_some((best, best_row))
    }
}

/// The index of the first match, which must exist. Whole chunks are ruled out with vector compares.
#[inline(always)]
fn find<I: Isa, P: Primitive>(row: &[Unaligned<P>], matches: impl Fn(P) -> bool) -> usize {
    #[inline(always)]
    fn skip<I: Isa, P: Primitive, const N: usize>(row: &[Unaligned<P>], matches: &impl Fn(P) -> bool) -> usize {
        let mut skipped = 0;
        for chunk in row.as_chunks::<N>().0 {
            if P::load::<I, N>(chunk).iter().fold(false, |found, &value| found | matches(value)) {
                break;
            }
            skipped += N;
        }
        skipped
    }
    let mut index = skip::<I, P, 64>(row, &matches);
    index += skip::<I, P, 8>(&row[index..], &matches);
    index + row[index..].iter().position(|element| matches(element.0)).unwrap_or(0)
}

impl<P: Primitive, const MAX: bool> Folding<2> for Extreme<P, MAX> {
    type In = P;
    type State = i64;
    const POSITIONAL: bool = true;
    const SINGLE_PASS: bool = true;

    #[inline(always)]
    fn along<I: Isa>(row: &[Unaligned<P>], positions: Positions) -> [i64; 2] {
        // Positions would take more room in the registers than narrow values do.
        let found = if size_of::<P>() >= 4 && row.len() >= 8 * LANES { Self::in_one_pass::<I>(row) } else { None };
        let (index, best) = match found {
            Some(found) => found,
            None => Self::in_two_passes::<I>(row),
        };
        [positions.first + index as i64 * positions.step, Self::rank(best)]
    }

    #[inline(always)]
    fn across<I: Isa, const N: usize>(columns: Columns<P, N>, positions: Positions) -> [[i64; N]; 2] {
        let (best, best_row) = Self::down::<I, N, false>(columns)
            .or_else(
                #[inline(always)]
                || Self::down::<I, N, true>(columns),
            )
            .expect("with care, there is an answer");
        [
            map_lanes(best_row, 0, |row| positions.first + i64::from(row) * positions.step),
            map_lanes(best, 0, Self::rank),
        ]
    }
}
