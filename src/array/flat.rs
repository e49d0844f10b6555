//! An array as one run of memory. The commonest calls need to know no more, and small ones would
//! otherwise spend most of their time on layouts.

use super::view::{Read, Write};
use super::{ArrayType, DType, Pinned, View, shape_info};
use std::marker::PhantomData;

/// Consecutive elements in live memory, perhaps misaligned. Like a [`View`], it may overlap others.
#[derive(Clone, Copy)]
pub struct Flat<'a, Access = Read> {
    data: *mut u8,
    len: usize,
    dtype: DType,
    marker: PhantomData<(&'a u8, Access)>,
}

pub type FlatMut<'a> = Flat<'a, Write>;

// SAFETY: as for a view.
unsafe impl<Access> Sync for Flat<'_, Access> {}

impl<'a> Flat<'a> {
    /// The elements in c order, if the shape info is sound, not empty, gapless in that order and within the buffer.
    #[inline(always)]
    pub fn of_buffer(buffer: &'a Pinned, words: &[i64]) -> Option<Self> {
        let (dtype, len) = shape_info::decode_flat(words)?;
        Self::within(buffer, dtype, len)
    }

    /// The elements in memory order, if the type is of numbers or bools, gapless and within the buffer.
    #[inline(always)]
    pub fn of_type(buffer: &'a Pinned, ty: &ArrayType) -> Option<Self> {
        if !ty.is_dense() || ty.is_empty() || ty.dtype.is_string() {
            return None;
        }
        Self::within(buffer, ty.dtype, ty.len())
    }

    #[inline(always)]
    fn within(buffer: &'a Pinned, dtype: DType, len: usize) -> Option<Self> {
        let fits = isize::try_from(len.checked_mul(dtype.size())?).ok()? <= buffer.bounds().end;
        fits.then(|| Self { data: buffer.address(), len, dtype, marker: PhantomData })
    }

    /// # Safety
    /// As for [`View::writable`].
    #[inline(always)]
    pub unsafe fn writable(self) -> FlatMut<'a> {
        Flat { data: self.data, len: self.len, dtype: self.dtype, marker: PhantomData }
    }
}

impl<'a, Access: Copy> Flat<'a, Access> {
    /// The elements of a dense view, in memory order.
    #[inline(always)]
    pub fn of_view(view: &View<'a, Access>) -> Self {
        assert!(view.is_dense());
        Self { data: view.data(), len: view.len(), dtype: view.dtype, marker: PhantomData }
    }

    #[inline(always)]
    pub fn data(self) -> *mut u8 {
        self.data
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn dtype(self) -> DType {
        self.dtype
    }

    #[inline(always)]
    pub fn bytes(self) -> usize {
        self.len * self.dtype.size()
    }

    #[inline(always)]
    pub fn overlaps(self, other: FlatMut) -> bool {
        let (own, others) = (self.data.addr(), other.data.addr());
        own < others + other.bytes() && others < own + self.bytes()
    }

    /// Whether these are the very elements of `other`, as in an in-place call.
    #[inline(always)]
    pub fn coincides(self, other: FlatMut) -> bool {
        (self.data, self.len, self.dtype.size()) == (other.data, other.len, other.dtype.size())
    }
}
