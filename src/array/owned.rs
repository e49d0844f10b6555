//! An array that owns its memory.

use super::{ArrayType, Block, DType, Layout, Order, View, ViewMut};
use crate::error::Result;
use std::slice;

pub struct Array {
    block: Block,
    ty: ArrayType,
}

impl Array {
    pub fn zeros(dtype: DType, dims: &[usize], order: Order) -> Result<Self> {
        Self::new(dtype, dims, order, Block::zeroed)
    }

    /// An array with arbitrary contents, for one who will write it all.
    pub fn recycled(dtype: DType, dims: &[usize], order: Order) -> Result<Self> {
        Self::new(dtype, dims, order, Block::recycled)
    }

    #[inline]
    fn new(dtype: DType, dims: &[usize], order: Order, allocate: fn(usize) -> Result<Block>) -> Result<Self> {
        ensure!(!dtype.is_string(), "an array of {dtype} cannot be computed on");
        let layout = Layout::dense(dims, order)?;
        Ok(Self { block: allocate(layout.len() * dtype.size())?, ty: ArrayType { dtype, layout } })
    }

    pub fn view(&self) -> View<'_> {
        // SAFETY: the block was sized for this type, and lives as long as `self`.
        unsafe { View::from_raw(self.block.start(), self.ty.clone()) }.expect("only an empty array has no memory")
    }

    pub fn view_mut(&mut self) -> ViewMut<'_> {
        // SAFETY: the block is owned, and never borrowed as a reference.
        unsafe { self.view().writable() }.expect("a dense layout does not overlap itself")
    }

    /// The elements, in memory order.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        if self.ty.is_empty() {
            return &mut [];
        }
        // SAFETY: the block is owned and initialised, and no view of it outlasts a borrow of `self`.
        unsafe { slice::from_raw_parts_mut(self.block.start(), self.block.len()) }
    }

    pub fn into_parts(self) -> (Block, ArrayType) {
        (self.block, self.ty)
    }
}
