//! A bitonic sorting network for as many keys as the registers hold.
//!
//! The registers are the rows of a matrix that is sorted column by column, so that most comparisons are
//! between whole rows and need no shuffle. A transposition at the end puts the keys in memory order.

use crate::simd::keys::{Key, KeyRoutine, Keys};

/// The most rows.
pub(super) const ROWS: usize = 16;

pub(super) struct Network;

impl<K: Key> KeyRoutine<K> for Network {
    type Outcome = ();

    #[inline(always)]
    fn run<V: Keys<K>>(keys: &mut [K], _: K) {
        match keys.len().div_ceil(V::LANES) {
            ..=1 => sort::<K, V, 1>(keys),
            2 => sort::<K, V, 2>(keys),
            3..=4 => sort::<K, V, 4>(keys),
            5..=8 => sort::<K, V, 8>(keys),
            _ => sort::<K, V, ROWS>(keys),
        }
    }
}

/// Runs the body for each row, with the row's number as a constant: an array that a variable indexes
/// cannot stay in registers.
macro_rules! for_rows {
    ($row:ident in $count:expr => $body:block) => {
        for_rows!(@each $row, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    (@each $row:ident, $count:expr, $body:block, $($number:literal)+) => {$(
        if const { $number < $count } {
            let $row: usize = $number;
            $body
        }
    )+};
}

/// Sorts keys that fill more than half of `R` rows.
#[inline(always)]
fn sort<K: Key, V: Keys<K>, const R: usize>(keys: &mut [K]) {
    assert!((R / 2 * V::LANES..=R * V::LANES).contains(&keys.len()));
    let (start, len) = (keys.as_mut_ptr(), keys.len());
    let place = |row: usize| (start.wrapping_add(row * V::LANES), len.saturating_sub(row * V::LANES).min(V::LANES));

    let mut rows = [V::splat(K::HIGHEST); R];
    for_rows!(row in R => {
        let (from, count) = place(row);
        // SAFETY: the first half of the rows is full, and `count` keys lie in any other.
        rows[row] = unsafe { if row < R / 2 { V::load(from) } else { V::load_first(from, count) } };
    });
    sort_columns(&mut rows);
    merge_columns::<K, V, R, 2>(&mut rows);
    merge_columns::<K, V, R, 4>(&mut rows);
    merge_columns::<K, V, R, 8>(&mut rows);
    merge_columns::<K, V, R, 16>(&mut rows);
    transpose(&mut rows);
    for_rows!(row in R => {
        let (to, count) = place(row);
        // SAFETY: as above.
        unsafe { if row < R / 2 { rows[row].store(to) } else { rows[row].store_first(to, count) } };
    });
}

#[inline(always)]
fn sort_columns<K, V: Keys<K>, const R: usize>(rows: &mut [V; R]) {
    merge_rows::<K, V, R, 2>(rows);
    merge_rows::<K, V, R, 4>(rows);
    merge_rows::<K, V, R, 8>(rows);
    merge_rows::<K, V, R, 16>(rows);
}

/// Within each column, merges pairs of sorted runs into runs of `RUN` rows.
#[inline(always)]
fn merge_rows<K, V: Keys<K>, const R: usize, const RUN: usize>(rows: &mut [V; R]) {
    if const { RUN <= R } {
        order_rows(rows, RUN - 1);
        settle_rows(rows, RUN / 2);
    }
}

/// Merges pairs of sorted runs of columns into runs of `RUN` columns.
#[inline(always)]
fn merge_columns<K, V: Keys<K>, const R: usize, const RUN: usize>(rows: &mut [V; R]) {
    if const { RUN > V::LANES } {
        return;
    }
    // Each key meets its mirror image in the other half of the run.
    for_rows!(row in R.div_ceil(2) => {
        let (low, high) = rows[row].order(rows[R - 1 - row].swap_lanes(RUN - 1));
        rows[R - 1 - row] = high.blend(low, RUN / 2).swap_lanes(RUN - 1);
        rows[row] = low.blend(high, RUN / 2);
    });
    for_rows!(row in R => {
        if const { RUN >= 16 } {
            rows[row] = order_lanes(rows[row], 4);
        }
        if const { RUN >= 8 } {
            rows[row] = order_lanes(rows[row], 2);
        }
        if const { RUN >= 4 } {
            rows[row] = order_lanes(rows[row], 1);
        }
    });
    settle_rows(rows, R);
}

/// Within each column, sorts bitonic runs of `run` rows.
#[inline(always)]
fn settle_rows<K, V: Keys<K>, const R: usize>(rows: &mut [V; R], run: usize) {
    order_rows(rows, (run - 1) & 8);
    order_rows(rows, (run - 1) & 4);
    order_rows(rows, (run - 1) & 2);
    order_rows(rows, (run - 1) & 1);
}

/// Orders each pair of rows whose numbers differ by the bits of `pattern`, if there are any.
#[inline(always)]
fn order_rows<K, V: Keys<K>, const R: usize>(rows: &mut [V; R], pattern: usize) {
    for_rows!(row in R => {
        if row < row ^ pattern {
            (rows[row], rows[row ^ pattern]) = rows[row].order(rows[row ^ pattern]);
        }
    });
}

/// Orders each pair of lanes whose numbers differ by `bit`.
#[inline(always)]
fn order_lanes<K, V: Keys<K>>(row: V, bit: usize) -> V {
    let (low, high) = row.order(row.swap_lanes(bit));
    low.blend(high, bit)
}

/// From column order to row order. Each round moves one bit of a key's row number into its lane number.
#[inline(always)]
fn transpose<K, V: Keys<K>, const R: usize>(rows: &mut [V; R]) {
    for _ in 0..R.ilog2() {
        let before = *rows;
        for_rows!(row in R / 2 => {
            (rows[2 * row], rows[2 * row + 1]) = before[row].zip(before[row + R / 2]);
        });
    }
}
