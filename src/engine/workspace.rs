//! The intermediate arrays of an op that is composed of several primitives.

use super::copy::{copy, fill};
use crate::array::{Array, DType, Order, Scalar, View, ViewMut};
use crate::error::Result;
use crate::kernels::gemm::Gemm;
use std::cell::RefCell;

/// Lends arrays of one dtype, in c order, which last as long as it does. Large ones come from the pool of freed arrays.
pub struct Workspace {
    pub dtype: DType,
    arrays: RefCell<Vec<Array>>,
}

impl Workspace {
    pub fn new(dtype: DType) -> Self {
        Self { dtype, arrays: RefCell::default() }
    }

    /// In float64 if any of the arrays is, and otherwise in float32.
    pub fn for_floats(arrays: &[View]) -> Self {
        Self::new(if arrays.iter().any(|array| array.dtype == DType::F64) { DType::F64 } else { DType::F32 })
    }

    pub fn gemm(&self) -> Gemm {
        Gemm::for_dtype(self.dtype)
    }

    /// An array with arbitrary contents.
    pub fn blank(&self, dims: &[usize]) -> Result<ViewMut<'_>> {
        let array = Array::recycled(self.dtype, dims, Order::C)?;
        let view = array.view();
        // SAFETY: the memory does not move with the array, which is kept until `self` goes and never borrowed again.
        let lent = unsafe { View::from_raw(view.data(), (*view).clone())?.writable() };
        self.arrays.borrow_mut().push(array);
        lent
    }

    pub fn zeros(&self, dims: &[usize]) -> Result<ViewMut<'_>> {
        let array = self.blank(dims)?;
        fill(Scalar::Signed(0), &array)?;
        Ok(array)
    }

    pub fn copy_of(&self, source: &View) -> Result<ViewMut<'_>> {
        let array = self.blank(source.dims())?;
        copy(source, &array)?;
        Ok(array)
    }

    /// The source if it is gapless, in c order and in this dtype, and otherwise a copy that is.
    pub fn dense<'a>(&'a self, source: &View<'a>) -> Result<View<'a>> {
        let is_dense = source.dtype == self.dtype && source.even_stride(Order::C) == Some(1);
        Ok(if is_dense { source.clone() } else { self.copy_of(source)?.as_input().clone() })
    }

    /// The source if it is in this dtype, and otherwise a copy that is.
    pub fn converted<'a>(&'a self, source: &View<'a>) -> Result<View<'a>> {
        if source.dtype == self.dtype { Ok(source.clone()) } else { self.dense(source) }
    }
}
