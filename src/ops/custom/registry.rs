//! Finds an op by the hash of its name or of a synonym.

use super::declaration::{Count, required};
use super::{Op, Operand, hash};
use crate::error::Result;
use once_cell::race::OnceBox;
use std::fmt::Write;

pub fn all() -> impl Iterator<Item = &'static Op> {
    crate::ops::CUSTOM_OPS.iter().copied().flatten().copied().flatten()
}

fn names(op: &Op) -> impl Iterator<Item = &'static str> {
    [op.name].into_iter().chain(op.synonyms.iter().copied())
}

#[inline]
pub fn find(wanted: i64) -> Result<&'static Op> {
    static BY_HASH: OnceBox<foldhash::HashMap<i64, &Op>> = OnceBox::new();

    let by_hash = BY_HASH.get_or_init(|| {
        Box::new(all().flat_map(|op| names(op).map(move |name| (hash(name.as_bytes()), op))).collect())
    });
    by_hash
        .get(&wanted)
        .copied()
        .ok_or_else(|| error!("no op has hash {wanted}; getAllCustomOps lists those that exist"))
}

/// The text of `getAllCustomOps`. A synonym is listed with its original's hash.
pub fn listing() -> String {
    let count = |operands: &[Operand]| {
        if operands.iter().any(|operand| operand.count == Count::Variadic) { -1 } else { required(operands) as i32 }
    };
    let mut text = String::new();
    for (op, name) in all().flat_map(|op| names(op).map(move |name| (op, name))) {
        let (listing, hash) = (op.listing, hash(op.name.as_bytes()));
        let (inputs, outputs) = (listing.inputs.unwrap_or(count(op.inputs)), count(op.outputs));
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
        }
    }
}
