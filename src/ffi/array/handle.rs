//! The array behind a handle.

use crate::array::{
    Array, ArrayType, Block, DType, DTypes, Dims, Flat, FlatMut, Layout, Order, Pinned, View, ViewMut, shape_info,
};
use crate::error::Result;
use crate::ffi::pointers::list;
use std::ffi::{c_int, c_void};

/// A dtype, dimensions and strides over reference-counted memory. None of these ever changes, so many threads
/// may use one handle at once. The memory lasts until the last array, buffer or tensor that shares it goes.
#[derive(Clone)]
pub struct NdopsArray {
    pub(super) memory: Pinned,
    pub(super) ty: ArrayType,
    /// The dimensions and strides that callers see are words of this.
    pub(super) shape_info: Vec<i64>,
    pub(super) is_read_only: bool,
}

impl NdopsArray {
    /// Whether the type fits in the memory is checked by [`Self::view`].
    pub(super) fn new(memory: Pinned, ty: &ArrayType, is_read_only: bool) -> Result<Self> {
        shape_info::word_count(ty.rank() as i64)?;
        let is_gapless = |order: &Order| ty.is_empty() || ty.even_stride(*order) == Some(1);
        let gapless_order = [ty.order(), Order::C, Order::F].into_iter().find(is_gapless);
        let shape_info = match gapless_order {
            Some(order) => shape_info::encode_dense(ty.dtype, ty.dims(), order),
            None => {
                let dims = ty.dims().iter().map(|&len| len as i64);
                let strides = ty.strides().iter().map(|&stride| stride as i64);
                shape_info::assemble(dims, strides, shape_info::dtype_bits(ty.dtype), 0, Order::C)
            }
        };
        Ok(Self { memory, ty: shape_info::decode(&shape_info)?, shape_info, is_read_only })
    }

    pub(in crate::ffi) fn owning(array: Array) -> Result<Self> {
        let (block, ty) = array.into_parts();
        shape_info::word_count(ty.rank() as i64)?;
        let shape_info = shape_info::encode_dense(ty.dtype, ty.dims(), ty.order());
        Ok(Self { memory: Pinned::new(block, 0), ty, shape_info, is_read_only: false })
    }

    /// A type with no memory behind it, which no op will read.
    pub(in crate::ffi) fn without_data(ty: &ArrayType) -> Result<Self> {
        Self::new(Pinned::new(Block::EMPTY, 0), ty, true)
    }

    /// An array over someone else's memory. On failure, `release` is never called.
    ///
    /// # Safety
    /// `data` must be the first element of such an array until `release` is called with `owner`.
    pub(in crate::ffi) unsafe fn lent(
        data: *mut u8,
        ty: &ArrayType,
        is_read_only: bool,
        release: Option<unsafe extern "C" fn(*mut c_void)>,
        owner: *mut c_void,
    ) -> Result<Self> {
        ensure!(!data.is_null() || ty.is_empty(), "the data is null, but the shape {:?} is not empty", ty.dims());
        let (extent, size) = (ty.extent(), ty.dtype.size());
        let (below, len) = (extent.start.unsigned_abs() * size, extent.len() * size);
        ensure!(
            ty.is_empty() || below < data.addr() && data.addr().checked_add(len).is_some(),
            "shape {:?} with strides {:?} reaches from {data:p} out of the address space",
            ty.dims(),
            ty.strides()
        );
        let described = Self::without_data(ty)?;
        // SAFETY: the caller lends all the elements, and these bytes are their span.
        let block = unsafe { Block::lent(data.wrapping_sub(below), len, release, owner) };
        Ok(Self { memory: Pinned::new(block, below), is_read_only, ..described })
    }

    pub(in crate::ffi) fn into_read_only(self) -> Self {
        Self { is_read_only: true, ..self }
    }

    /// Another array in the same memory, whose first element is `offset` elements from this one's.
    pub(super) fn rearranged(&self, offset: i64, ty: &ArrayType) -> Result<Self> {
        DTypes::VALUES.check("the array", self.ty.dtype)?;
        let bytes = if ty.is_empty() { Some(0) } else { (offset as isize).checked_mul(ty.dtype.size() as isize) };
        let memory = bytes.and_then(|bytes| self.memory.shifted(bytes));
        let memory = memory.ok_or_else(|| error!("the offset is {offset}, which is outside the array's memory"))?;
        View::of_buffer(&memory, ty.clone())?;
        Self::new(memory, ty, self.is_read_only)
    }

    /// A view that was derived from [`Self::view`], as an array.
    pub(super) fn sharing(&self, view: &View) -> Result<Self> {
        let bytes = view.data().addr().wrapping_sub(self.memory.address().addr()) as i64;
        self.rearranged(bytes / view.dtype.size() as i64, view)
    }

    #[inline(always)]
    pub(in crate::ffi) fn view(&self) -> Result<View<'_>> {
        View::of_buffer(&self.memory, self.ty.clone())
    }

    #[inline(always)]
    pub(in crate::ffi) fn view_mut(&self) -> Result<ViewMut<'_>> {
        ensure!(!self.is_read_only, "the array is read-only");
        // SAFETY: the memory is writable, and is never borrowed as a reference.
        unsafe { self.view()?.writable() }
    }

    /// The elements as one run, if they are gapless and laid out as those of `model` are.
    #[inline(always)]
    pub(super) fn flat_like(&self, model: &Self) -> Option<Flat<'_>> {
        if self.ty.matches(&model.ty) { Flat::of_type(&self.memory, &self.ty) } else { None }
    }

    #[inline(always)]
    pub(super) fn flat_mut(&self) -> Option<FlatMut<'_>> {
        let flat = if self.is_read_only { None } else { Flat::of_type(&self.memory, &self.ty) }?;
        // SAFETY: the memory is writable, and is never borrowed as a reference.
        Some(unsafe { flat.writable() })
    }

    pub(in crate::ffi) fn dims(&self) -> &[i64] {
        &self.shape_info[1..][..self.ty.rank()]
    }

    pub(super) fn strides(&self) -> &[i64] {
        &self.shape_info[1 + self.ty.rank()..][..self.ty.rank()]
    }
}

/// The type that a caller describes. Null strides mean gapless in `order`.
pub(in crate::ffi) unsafe fn array_type(
    dtype: DType,
    rank: c_int,
    dims: *const i64,
    strides: *const i64,
    order: Order,
) -> Result<ArrayType> {
    DTypes::VALUES.check("the array", dtype)?;
    shape_info::word_count(rank.into())?;
    // SAFETY: the exports' contract.
    let signed = unsafe { list(dims, rank, "the dimensions") }?;
    ensure!(signed.iter().all(|&len| len >= 0), "shape {signed:?} has a negative dimension");
    let dims: Dims = signed.iter().map(|&len| len as usize).collect();
    let layout = if strides.is_null() {
        Layout::dense(&dims, order)
    } else {
        // SAFETY: the exports' contract.
        let strides = unsafe { list(strides, rank, "the strides") }?;
        Layout::from_axes(dims.iter().zip(strides).map(|(&len, &stride)| (len, stride as isize)), order)
    };
    Ok(ArrayType { dtype, layout: layout? })
}
