//! Finds an op by the hash of its name or of a synonym.

use super::declaration::{Count, required};
use super::{Op, Operand, hash};
use crate::error::Result;
use arc_swap::ArcSwapOption;
use once_cell::race::OnceBox;
use parking_lot::Mutex;
use std::fmt::Write;
use std::sync::Arc;

/// No built-in op will ever start with this, so no later release can take a user's name.
const USER_PREFIX: &str = "user_";

type ByHash = foldhash::HashMap<i64, &'static Op>;

/// The ops registered at run time. A registration replaces the whole table, so that a lookup takes no lock.
static ADDED: ArcSwapOption<Added> = ArcSwapOption::const_empty();

#[derive(Clone, Default)]
struct Added {
    in_order: Vec<&'static Op>,
    by_hash: ByHash,
}

fn built_in() -> impl Iterator<Item = &'static Op> {
    crate::ops::CUSTOM_OPS.iter().copied().flatten().copied().flatten()
}

pub fn all() -> impl Iterator<Item = &'static Op> {
    built_in().chain(ADDED.load().as_ref().map_or(Vec::new(), |added| added.in_order.clone()))
}

/// A number that changes whenever [`all`] does.
pub fn generation() -> usize {
    ADDED.load().as_ref().map_or(0, |added| added.in_order.len())
}

fn names(op: &Op) -> impl Iterator<Item = &'static str> {
    [op.name].into_iter().chain(op.synonyms.iter().copied())
}

#[inline]
fn lookup(wanted: i64) -> Option<&'static Op> {
    static BUILT_IN: OnceBox<ByHash> = OnceBox::new();

    let by_hash = BUILT_IN.get_or_init(|| {
        Box::new(built_in().flat_map(|op| names(op).map(move |name| (hash(name.as_bytes()), op))).collect())
    });
    by_hash.get(&wanted).copied().or_else(|| lookup_added(wanted))
}

#[inline(never)]
fn lookup_added(wanted: i64) -> Option<&'static Op> {
    ADDED.load().as_ref()?.by_hash.get(&wanted).copied()
}

#[inline]
pub fn find(wanted: i64) -> Result<&'static Op> {
    lookup(wanted).ok_or_else(|| error!("no op has hash {wanted}; getAllCustomOps lists those that exist"))
}

pub fn find_named(wanted: &str) -> Result<&'static Op> {
    lookup(hash(wanted.as_bytes())).ok_or_else(|| {
        match all().flat_map(names).find(|name| name.eq_ignore_ascii_case(wanted)) {
            Some(name) => error!("no op is named {wanted:?}; did you mean {name:?}?"),
            None => error!("no op is named {wanted:?}; ndops_schema lists those that exist"),
        }
    })
}

/// Adds an op for the life of the process. `make` is called only if the name is free.
pub fn register(name: &str, make: impl FnOnce() -> &'static Op) -> Result {
    static REGISTERING: Mutex<()> = Mutex::new(());

    ensure!(name.starts_with(USER_PREFIX), "the name is {name:?}; it must start with {USER_PREFIX:?}");
    let (key, _alone) = (hash(name.as_bytes()), REGISTERING.lock());
    if let Some(holder) = lookup(key) {
        bail!("the name {name:?} is taken by the op {}", holder.name);
    }
    let (op, mut added) = (make(), ADDED.load().as_deref().cloned().unwrap_or_default());
    added.by_hash.insert(key, op);
    added.in_order.push(op);
    ADDED.store(Some(Arc::new(added)));
    Ok(())
}

/// The text of `getAllCustomOps`. A synonym is listed with its original's hash.
pub fn listing() -> String {
    let count = |operands: &[Operand]| {
        if operands.iter().any(|operand| operand.count == Count::Variadic) { -1 } else { required(operands) as i32 }
    };
    let mut text = String::new();
    for (op, name) in all().flat_map(|op| names(op).map(move |name| (op, name))) {
        let (listing, hash) = (op.listing, hash(op.name.as_bytes()));
        let (inputs, outputs) =
            (listing.inputs.unwrap_or(count(op.inputs)), listing.outputs.unwrap_or(count(op.outputs)));
        let _ = write!(
            text,
            "{name}:{hash}:{inputs}:{outputs}:{}:{}:{}:;",
            u8::from(listing.in_place),
            listing.floats,
            listing.ints
        );
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_finds_its_own_op() {
        for (op, name) in all().flat_map(|op| names(op).map(move |name| (op, name))) {
            assert_eq!(find(hash(name.as_bytes())).unwrap().name, op.name);
            assert!(!name.starts_with(USER_PREFIX));
        }
    }
}
