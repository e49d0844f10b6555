//! What `plan` says about each output.

use crate::array::{ArrayType, DType, Dims, Layout, Order, shape_info};
use crate::error::Result;
use smallvec::SmallVec;

/// The array that an op would allocate for a result. A caller's own may differ in order, strides and dtype.
pub struct Output {
    pub dtype: DType,
    /// `None` for libnd4j's empty array of rank 0.
    pub dims: Option<Dims>,
    pub order: Order,
    /// The op is quicker if axis 1 is the fastest in memory, which only a graph arranges.
    pub prefers_contiguous_channels: bool,
}

pub type Outputs = SmallVec<[Output; 3]>;

impl Output {
    #[inline]
    pub fn new(dtype: DType, dims: Dims, order: Order) -> Self {
        Self::with_dims(dtype, Some(dims), order)
    }

    #[inline]
    pub fn with_dims(dtype: DType, dims: Option<Dims>, order: Order) -> Self {
        Self { dtype, dims, order, prefers_contiguous_channels: false }
    }

    pub fn scalar(dtype: DType) -> Self {
        Self::new(dtype, Dims::new(), Order::C)
    }

    pub fn vector(dtype: DType, len: usize) -> Self {
        Self::new(dtype, Dims::from_slice(&[len]), Order::C)
    }

    #[inline]
    pub fn like(input: &ArrayType, dtype: DType) -> Self {
        Self::with_dims(dtype, (!input.is_shapeless()).then(|| Dims::from_slice(input.dims())), input.order())
    }

    #[inline]
    pub fn dims(&self) -> &[usize] {
        self.dims.as_deref().unwrap_or(&[0])
    }

    pub fn shape_info(&self) -> Result<Vec<i64>> {
        let Some(dims) = &self.dims else { return Ok(shape_info::encode_shapeless(self.dtype)) };
        Layout::dense(dims, self.order)?;
        Ok(shape_info::encode_dense(self.dtype, dims, self.order))
    }
}
