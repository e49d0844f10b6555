//! Working memory that each thread reuses, so that a steady stream of calls allocates nothing.

use super::{ArrayType, Block, DType, Layout, Order, View, ViewMut};
use crate::error::Result;
use std::{cell::Cell, mem};

/// A thread keeps at most two blocks, for a primitive and one nested in it, of at most this size.
const MAX_KEPT_BYTES: usize = 2 << 20;

thread_local! {
    static KEPT: [Cell<Block>; 2] = const { [Cell::new(Block::EMPTY), Cell::new(Block::EMPTY)] };
}

/// Cache-aligned bytes with arbitrary contents.
pub struct Scratch(Block);

impl Scratch {
    #[inline]
    pub fn new(len: usize) -> Result<Self> {
        if len == 0 {
            return Ok(Self(Block::EMPTY));
        }
        // `try_with` fails only while the thread is exiting.
        match KEPT.try_with(|[top, next]| top.replace(next.replace(Block::EMPTY))) {
            Ok(block) if block.len() >= len => Ok(Self(block)),
            _ => Block::zeroed(if len <= MAX_KEPT_BYTES { len.next_power_of_two() } else { len }).map(Self),
        }
    }

    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.0.start()
    }
}

impl Drop for Scratch {
    #[inline]
    fn drop(&mut self) {
        if (1..=MAX_KEPT_BYTES).contains(&self.0.len()) {
            let _ = KEPT.try_with(|[top, next]| next.set(top.replace(mem::replace(&mut self.0, Block::EMPTY))));
        }
    }
}

/// An array in c order with arbitrary contents, for a table that lasts one call.
pub struct ScratchArray {
    scratch: Scratch,
    ty: ArrayType,
}

impl ScratchArray {
    pub fn new(dtype: DType, dims: &[usize]) -> Result<Self> {
        let layout = Layout::dense(dims, Order::C)?;
        Ok(Self { scratch: Scratch::new(layout.len() * dtype.size())?, ty: ArrayType { dtype, layout } })
    }

    pub fn view(&self) -> View<'_> {
        // SAFETY: the scratch was sized for this type, and lives as long as `self`.
        unsafe { View::from_raw(self.scratch.start(), self.ty.clone()) }.expect("only an empty array has no memory")
    }

    pub fn view_mut(&mut self) -> ViewMut<'_> {
        // SAFETY: the scratch is owned, and never borrowed as a reference.
        unsafe { self.view().writable() }.expect("a dense layout does not overlap itself")
    }
}
