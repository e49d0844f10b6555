//! Moving whole TADs.

use super::Tads;
use crate::array::{Array, DTypes, Order, View, ViewMut, overlap};
use crate::engine::{self, gather::gather, pool};
use crate::error::Result;
use crate::ops::creation::count_from;

/// What it costs to plan one copy.
const COPY_NANOS: usize = 100;
/// TADs of this many bytes are worth swapping one pair at a time, which needs no copy of the array.
const LONG_TAD_BYTES: usize = 2048;

/// Copies TAD `indices[i]` of `x` to TAD `i` of `z`.
pub fn pull_rows(x: &Tads<View>, indices: &[i64], z: &Tads<ViewMut>) -> Result {
    DTypes::VALUES.check("x", x.view.dtype)?;
    DTypes::VALUES.check("z", z.view.dtype)?;
    let (count, x_len, z_len) = (indices.len(), x.tad_len(), z.tad_len());
    ensure!(x_len == z_len, "the TADs of x have {x_len} elements and those of z {z_len}; they must be equal");
    ensure!(count <= z.count(), "there are {count} indices; z has only {} TADs", z.count());
    indices.iter().try_for_each(|&index| x.check(index))?;
    z.check_first(count)?;
    engine::write_as(&z.view, &x.stacked(z.count()), |z| {
        engine::read_as(&x.view, &x.stacked(x.count()), |x| {
            gather(x, 0, &View::of_slice(indices), &z.narrow(0, 0..count))
        })
    })
}

/// Copies each TAD of `x` to its own target. The targets share one layout.
pub fn tear(x: &Tads<View>, targets: &[ViewMut]) -> Result {
    let Some(model) = targets.first() else { return Ok(()) };
    DTypes::VALUES.check("x", x.view.dtype)?;
    DTypes::VALUES.check("a target", model.dtype)?;
    let len = x.tad_len();
    ensure!(model.len() == len, "the targets have shape {:?}; they must have a TAD's {len} elements", model.dims());
    x.check_first(x.count())?;
    if let Some([a, b]) = overlap::find_clash(targets, overlap::may_overlap) {
        bail!("targets {a} and {b} overlap; each needs memory of its own");
    }
    let at_risk = |x: &View| targets.iter().any(|target| overlap::may_overlap(x, target.as_input()));
    engine::isolating(&[&x.view], at_risk, |isolated| {
        let x = x.with_view(isolated[0].clone());
        let nanos = targets.len() * COPY_NANOS + pool::memory_nanos(2 * x.view.len() * model.dtype.size());
        pool::for_each(targets.len(), nanos, |mut numbers| {
            numbers.try_for_each(|number| {
                engine::read_as(&x.get(number), model.dims(), |tad| engine::copy(tad, &targets[number]))
            })
        })
    })
}

/// In each array in turn, swaps TAD `r` with TAD `partners[r]` for ascending `r`, except where that is negative.
pub fn shuffle(arrays: &[Tads<ViewMut>], partners: &[i32]) -> Result {
    let count = partners.len();
    for (index, array) in arrays.iter().enumerate() {
        DTypes::VALUES.check(format_args!("array {index}"), array.view.dtype)?;
        ensure!(
            array.count() == count,
            "array {index} has {} TADs; it must have {count}, as array 0 does",
            array.count()
        );
        array.check_first(count)?;
    }
    let swaps = || (partners.iter().enumerate()).filter_map(|(own, &other)| Some((own, usize::try_from(other).ok()?)));
    let mut sources = count_from(0, count)?;
    for (own, other) in swaps() {
        ensure!(other < count, "entry {own} of the map is {other}; it must be less than the {count} TADs");
        sources.swap(own, other);
    }

    for array in arrays.iter().filter(|array| !array.view.is_empty()) {
        if array.tad_len() * array.view.dtype.size() < LONG_TAD_BYTES {
            permute(array, &sources)?;
            continue;
        }
        let mut held = Array::zeros(array.view.dtype, array.get(0).dims(), Order::C)?;
        let held = held.view_mut();
        for (own, other) in swaps().filter(|(own, other)| own != other) {
            let (own, other) = (array.get(own), array.get(other));
            engine::copy(own.as_input(), &held)?;
            engine::copy(other.as_input(), &own)?;
            engine::copy(held.as_input(), &other)?;
        }
    }
    Ok(())
}

fn permute(array: &Tads<ViewMut>, sources: &[i64]) -> Result {
    let dims = array.stacked(sources.len());
    engine::write_as(&array.view, &dims, |tads| gather(tads.as_input(), 0, &View::of_slice(sources), tads))
}
