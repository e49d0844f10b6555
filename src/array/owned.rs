//! An array that owns its memory, for intermediate results.

use super::{ArrayType, Block, DType, Layout, Order, View, ViewMut};
use crate::error::Result;

pub struct Array {
    block: Block,
    ty: ArrayType,
}

impl Array {
    pub fn zeros(dtype: DType, dims: &[usize], order: Order) -> Result<Self> {
        ensure!(!dtype.is_string(), "an array of {dtype} cannot be computed on");
        let layout = Layout::dense(dims, order)?;
        Ok(Self { block: Block::zeroed(layout.len() * dtype.size())?, ty: ArrayType { dtype, layout } })
    }

    pub fn view(&self) -> View<'_> {
        // SAFETY: the block was sized for this type, and lives as long as `self`.
        unsafe { View::from_raw(self.block.start(), self.ty.clone()) }.expect("only an empty array has no memory")
    }

    pub fn view_mut(&mut self) -> ViewMut<'_> {
        // SAFETY: the block is owned, and never borrowed as a reference.
        unsafe { self.view().writable() }.expect("a dense layout does not overlap itself")
    }
}
