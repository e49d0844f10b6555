//! libnd4j's sorting functions, which rearrange the caller's own arrays.

use crate::array::{Axes, DTypes, Dims, Order, View, ViewMut, overlap};
use crate::engine::sort::{self, Direction};
use crate::engine::{self, gather::gather};
use crate::error::Result;
use crate::ops::creation::count_from;
use crate::ops::views::axes_last;

/// An array as a matrix with a row for each TAD.
struct Tads<'a> {
    /// The array, with the axes that a TAD spans last.
    array: ViewMut<'a>,
    first_spanned: usize,
    dims: [usize; 2],
}

impl<'a> Tads<'a> {
    fn new(name: &str, array: &ViewMut<'a>, listed: &[i64]) -> Result<Self> {
        DTypes::VALUES.check(name, array.dtype)?;
        let spanned = Axes::parse(listed.iter().copied(), array.rank())?;
        let others = spanned.others(array.rank());

        let dims = [others.len_in(array.dims()), spanned.len_in(array.dims())];
        Ok(Self { array: axes_last(array, spanned), first_spanned: others.iter().count(), dims })
    }
}

/// Sorts each TAD. Its elements count in c order, or in f order if that spaces them evenly, as in libnd4j.
pub fn sort(x: &ViewMut, listed: &[i64], direction: Direction) -> Result {
    let Tads { mut array, first_spanned, dims } = Tads::new("x", x, listed)?;
    let spanned = first_spanned..x.rank();
    if array.pick(spanned.clone()).even_stride(Order::F).is_some_and(|stride| stride > 0) {
        array = array.permute(&(0..first_spanned).chain(spanned.rev()).collect::<Dims>());
    }
    engine::write_as(&array, &dims, |rows| sort::sort(rows.as_input(), 1, direction, rows))
}

/// Sorts each TAD of `keys` in c order, stably, and moves the elements of `cargo`'s TADs along with them.
pub fn sort_by(keys: &ViewMut, cargo: &ViewMut, listed: &[i64], direction: Direction) -> Result {
    let (keys, cargo) = (Tads::new("the array to sort", keys, listed)?, Tads::new("the array to move", cargo, listed)?);
    let ([count, len], [cargo_count, cargo_len]) = (keys.dims, cargo.dims);
    ensure!(
        keys.dims == cargo.dims || keys.array.is_empty() && cargo.array.is_empty(),
        "the array to sort has {count} TADs of {len} elements; the other must too, but has {cargo_count} of {cargo_len}"
    );
    ensure!(
        !overlap::may_overlap(keys.array.as_input(), cargo.array.as_input()),
        "x and y overlap; each needs memory of its own"
    );
    let sources = sorting_order(keys.array.as_input(), keys.dims, direction)?;
    [keys, cargo].iter().try_for_each(|tads| rearrange(&tads.array, &[sources.len()], &sources))
}

/// Sorts the rows of `indices` lexicographically and stably, and moves the vector `values` along with them.
pub fn sort_coordinates(indices: &ViewMut, values: &ViewMut) -> Result {
    DTypes::VALUES.check("x", values.dtype)?;
    ensure!(
        !overlap::may_overlap(indices.as_input(), values.as_input()),
        "the indices and x overlap; each needs memory of its own"
    );
    let (len, rank) = (indices.dims()[0], indices.dims()[1]);
    let (mut sources, mut column) = (count_from(0, len)?, count_from(0, len)?);
    // Each stable pass keeps the order that the less significant columns have set.
    for axis in (0..rank).rev() {
        let unsorted = indices.as_input().index(1, axis);
        gather(&unsorted, 0, &View::of_slice(&sources), &ViewMut::of_mut_slice(&mut column))?;
        let order = sorting_order(&View::of_slice(&column), [1, len], Direction::Ascending)?;
        rearrange(&ViewMut::of_mut_slice(&mut sources), &[len], &order)?;
    }
    [indices, values].iter().try_for_each(|array| rearrange(array, array.dims(), &sources))
}

/// For `keys` read as a matrix, the position in the whole of it that each element of the sorted rows comes from.
fn sorting_order(keys: &View, dims: [usize; 2], direction: Direction) -> Result<Vec<i64>> {
    let mut sources = engine::filled(0, keys.len())?;
    engine::write_as(&ViewMut::of_mut_slice(&mut sources), &dims, |positions| {
        engine::read_as(keys, &dims, |keys| sort::argsort(keys, 1, direction, positions))
    })?;
    for (row, positions) in sources.chunks_mut(dims[1].max(1)).enumerate().skip(1) {
        positions.iter_mut().for_each(|position| *position += (row * dims[1]) as i64);
    }
    Ok(sources)
}

/// Reads `array` with shape `dims`, and replaces each sub-array along the first axis by the one at its source.
fn rearrange(array: &ViewMut, dims: &[usize], sources: &[i64]) -> Result {
    engine::write_as(array, dims, |array| gather(array.as_input(), 0, &View::of_slice(sources), array))
}
