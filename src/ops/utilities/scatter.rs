//! Updating chosen TADs in place.

use crate::array::{Array, DTypes, Order, View, ViewMut, overlap};
use crate::engine::{self, pool};
use crate::error::Result;
use crate::ops::legacy::{self, Family, Invocation};
use std::ops::Range;

/// The pairwise op of each op code.
const UPDATES: [&str; 7] = ["Add", "Subtract", "Multiply", "Divide", "ReverseSubtract", "ReverseDivide", "CopyPws"];
/// What it costs to plan one update.
const UPDATE_NANOS: usize = 50;

/// `target(i) = target(i) op update(i)` for ascending `i`. Targets share one layout, and either coincide or are
/// disjoint. Updates share one too.
pub fn scatter_update<'a>(
    code: i32,
    count: usize,
    target: &(dyn Fn(usize) -> ViewMut<'a> + Sync),
    update: &(dyn Fn(usize) -> View<'a> + Sync),
) -> Result {
    let name = usize::try_from(code).ok().and_then(|code| UPDATES.get(code));
    let Some(name) = name else { bail!("the op code is {code}; it must be from 0 to {}", UPDATES.len() - 1) };
    if count == 0 {
        return Ok(());
    }
    let (x, y) = (target(0), update(0));
    DTypes::VALUES.check("x", x.dtype)?;
    DTypes::VALUES.check("y", y.dtype)?;
    ensure!(
        x.len() == y.len(),
        "the TADs of x have shape {:?} and those of y {:?}; their lengths must be equal",
        x.dims(),
        y.dims()
    );

    let (written, read) = (hull((0..count).map(target)), hull((0..count).map(update)));
    if written.end <= read.start || read.end <= written.start {
        return apply(name, count, target, update);
    }
    let mut copies = Array::zeros(y.dtype, &[count, y.len()], Order::C)?;
    let copies = copies.view_mut();
    let copy =
        |index: usize| copies.narrow(0, index..index + 1).reshape(y.dims()).expect("a gapless row takes any shape");
    (0..count).try_for_each(|index| engine::copy(&update(index), &copy(index)))?;
    apply(name, count, target, &|index| copy(index).as_input().clone())
}

/// The addresses from the lowest of any view to the highest.
fn hull<'a, Access>(views: impl Iterator<Item = View<'a, Access>>) -> Range<usize> {
    views
        .map(|view| overlap::addresses(&view))
        .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
        .unwrap_or_default()
}

fn apply<'x, 'y>(
    name: &str,
    count: usize,
    target: &(dyn Fn(usize) -> ViewMut<'x> + Sync),
    update: &(dyn Fn(usize) -> View<'y> + Sync),
) -> Result {
    let model = target(0);
    let nanos = count.saturating_mul(UPDATE_NANOS + pool::memory_nanos(3 * model.len() * model.dtype.size()));
    // A hash of its address gives each target one owner, who updates it in order.
    let owners = pool::threads_for(nanos).min(count);
    let owner =
        |target: &ViewMut| ((target.data().addr() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize % owners;
    pool::for_each(owners, nanos, |own| {
        let op = Invocation::named(Family::Pairwise, name);
        let mut targets = (0..count).map(|index| (index, target(index))).filter(|(_, x)| own.contains(&owner(x)));
        targets.try_for_each(|(index, x)| legacy::pairwise(&op, x.as_input(), &update(index), &x))
    })
}
