//! A typed, strided window on memory that someone else owns.

use super::{ArrayType, Axes, DType, Layout, Order, Pinned, Primitive, Scalar, overlap};
use crate::error::Result;
use smallvec::SmallVec;
use std::marker::PhantomData;
use std::ops::{Deref, Range};

#[derive(Clone, Copy)]
pub enum Read {}
#[derive(Clone, Copy)]
pub enum Write {}

/// Every element of a view lies in live memory, perhaps misaligned.
///
/// Views may overlap, as a caller's inputs and outputs do, so none hands out references to its data.
/// Elements of string views are not checked here; only [`super::strings`] reads them.
#[derive(Clone)]
#[repr(C)]
pub struct View<'a, Access = Read> {
    data: *mut u8,
    /// How many bytes of a string array's offsets and text may follow `data`. Zero once a view has moved off them.
    capacity: usize,
    ty: ArrayType,
    marker: PhantomData<(&'a u8, Access)>,
}

/// A view that may be written. No two of its elements share an address.
pub type ViewMut<'a> = View<'a, Write>;

// SAFETY: only the engine writes through a view, and it gives each thread elements of its own. An op that calls it from
// several threads must do the same, which no type enforces.
unsafe impl<Access> Sync for View<'_, Access> {}

impl<'a> View<'a> {
    /// # Safety
    /// Unless it is null, `data` must be the first element of a live array of this type for all of `'a`.
    #[inline(always)]
    pub unsafe fn from_raw(data: *mut u8, ty: ArrayType) -> Result<Self> {
        ensure!(!data.is_null() || ty.is_empty(), "the data is null, but the shape {:?} is not empty", ty.dims());
        Ok(Self { data, capacity: usize::MAX, ty, marker: PhantomData })
    }

    /// Refuses a type that reaches outside the buffer.
    #[inline(always)]
    pub fn of_buffer(buffer: &'a Pinned, ty: ArrayType) -> Result<Self> {
        let (bounds, extent, size) = (buffer.bounds(), ty.extent(), ty.dtype.size() as isize);
        let (start, end) = (extent.start * size, extent.end * size);
        ensure!(
            ty.is_empty() || ty.dtype.is_string() || bounds.start <= start && end <= bounds.end,
            "{} of shape {:?} needs bytes {} to {} of its buffer, which holds {}",
            ty.dtype,
            ty.dims(),
            start.saturating_sub(bounds.start),
            end.saturating_sub(bounds.start),
            bounds.end - bounds.start,
        );
        Ok(Self { data: buffer.address(), capacity: bounds.end.max(0) as usize, ty, marker: PhantomData })
    }

    /// A vector over `items`.
    pub fn of_slice<P: Primitive>(items: &'a [P]) -> Self {
        let layout = Layout::dense(&[items.len()], Order::C).expect("a slice fits in memory");
        let ty = ArrayType { dtype: P::DTYPE, layout };
        Self { data: items.as_ptr().cast_mut().cast(), capacity: size_of_val(items), ty, marker: PhantomData }
    }

    /// Refuses a view that overlaps itself.
    ///
    /// # Safety
    /// The memory must be writable, and nothing may hold a reference to it for all of `'a`.
    #[inline(always)]
    pub unsafe fn writable(self) -> Result<ViewMut<'a>> {
        ensure!(
            !overlap::overlaps_itself(&self)?,
            "shape {:?} with strides {:?} puts two elements at one address; an output must not overlap itself",
            self.dims(),
            self.strides(),
        );
        Ok(View { data: self.data, capacity: self.capacity, ty: self.ty, marker: PhantomData })
    }

    pub fn broadcast(&self, dims: &[usize]) -> Result<Self> {
        Ok(if self.has_dims(dims) { self.clone() } else { self.derive(0, self.ty.broadcast(dims)?) })
    }

    /// An array of any type whose first element is `offset` bytes from this one's, and which stays within its span.
    pub fn part(&self, offset: isize, ty: &ArrayType) -> Self {
        self.within_span(offset, ty)
    }

    /// A vector's runs of `len` consecutive elements, as the rows of a matrix.
    pub fn windows(&self, len: usize) -> Result<Self> {
        assert!(self.rank() == 1 && len <= self.len());
        Ok(self.derive(0, Layout::new(&[self.len() + 1 - len, len], &[self.strides()[0]; 2], Order::C)?))
    }

    /// The elements as values, in c order. For arguments and other short arrays.
    pub fn scalars(&self) -> impl ExactSizeIterator<Item = Scalar> {
        (0..self.len()).map(|position| self.scalar(position))
    }

    /// The value at a position counted in c order.
    pub fn scalar(&self, position: usize) -> Scalar {
        assert!(position < self.len() && !self.dtype.is_string());
        let at = self.data.wrapping_offset(self.offset_of(position) * self.dtype.size() as isize);
        // SAFETY: the position is that of an element.
        unsafe { Scalar::read(at, self.dtype) }
    }
}

impl<'a> ViewMut<'a> {
    /// A vector over `items`.
    pub fn of_mut_slice<P: Primitive>(items: &'a mut [P]) -> Self {
        let View { capacity, ty, .. } = View::of_slice(items);
        Self { data: items.as_mut_ptr().cast(), capacity, ty, marker: PhantomData }
    }

    /// As [`View::part`], where neither has gaps.
    pub fn carve(&self, offset: usize, ty: &ArrayType) -> Self {
        assert!(ty.is_empty() || self.is_gapless() && ty.is_gapless());
        self.within_span(offset as isize, ty)
    }
}

impl<'a, Access> View<'a, Access> {
    #[inline]
    pub fn data(&self) -> *mut u8 {
        self.data
    }

    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline]
    pub fn as_input(&self) -> &View<'a> {
        // SAFETY: the types are `repr(C)` and differ only in a marker.
        unsafe { &*std::ptr::from_ref(self).cast() }
    }

    fn within_span(&self, offset: isize, ty: &ArrayType) -> Self {
        let bytes = |ty: &ArrayType| [ty.extent().start, ty.extent().end].map(|end| end * ty.dtype.size() as isize);
        let ([low, high], [start, end]) = (bytes(self), bytes(ty));
        assert!(!ty.dtype.is_string());
        assert!(ty.is_empty() || !self.dtype.is_string() && low - start <= offset && offset <= high - end);
        Self { data: self.data.wrapping_offset(offset), capacity: self.capacity, ty: ty.clone(), marker: PhantomData }
    }

    fn derive(&self, offset: isize, layout: Layout) -> Self {
        let data = self.data.wrapping_offset(offset * self.dtype.size() as isize);
        let capacity = if offset == 0 { self.capacity } else { 0 };
        Self { data, capacity, ty: ArrayType { dtype: self.dtype, layout }, marker: PhantomData }
    }

    /// The same bits read as another dtype of the same size.
    pub fn reinterpret(&self, dtype: DType) -> Self {
        assert!(dtype.size() == self.dtype.size() && !self.dtype.is_string());
        let mut view = self.derive(0, self.layout.clone());
        view.ty.dtype = dtype;
        view
    }

    /// The same bits read as a narrower dtype, with the pieces of each element along a new last axis.
    pub fn split_elements(&self, dtype: DType) -> Result<Self> {
        assert!(dtype.size() <= self.dtype.size() && !self.dtype.is_string());
        let pieces = self.dtype.size() / dtype.size();
        let axes: SmallVec<[_; 6]> =
            self.axes().map(|(len, step)| (len, step * pieces as isize)).chain([(pieces, 1)]).collect();
        let mut view = self.derive(0, Layout::from_axes(axes.into_iter(), self.order())?);
        view.ty.dtype = dtype;
        Ok(view)
    }

    /// `None` if the lengths differ, or if it would take a copy.
    pub fn reshape(&self, dims: &[usize]) -> Option<Self> {
        Some(self.derive(0, self.ty.reshape(dims)?))
    }

    /// A reshape that only adds or drops axes of length 1.
    pub fn with_unit_axes(&self, dims: &[usize]) -> Self {
        self.reshape(dims).expect("axes of length 1 come and go freely")
    }

    /// Axis `i` of the result is axis `order[i]`, which must list each axis once.
    pub fn permute(&self, order: &[usize]) -> Self {
        assert!(order.len() == self.rank() && (0..self.rank()).all(|axis| order.contains(&axis)));
        self.derive(0, self.pick(order.iter().copied()))
    }

    pub fn swap_axes(&self, a: usize, b: usize) -> Self {
        let swapped = (0..self.rank()).map(|axis| {
            if axis == a {
                b
            } else if axis == b {
                a
            } else {
                axis
            }
        });
        self.derive(0, self.pick(swapped))
    }

    pub fn narrow(&self, axis: usize, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.dims()[axis]);
        let stride = self.strides()[axis];
        self.derive(range.start as isize * stride, self.with_axis(axis, range.len(), stride))
    }

    /// The sub-array at one position along an axis, without that axis.
    pub fn index(&self, axis: usize, position: usize) -> Self {
        assert!(position < self.dims()[axis]);
        self.derive(position as isize * self.strides()[axis], self.pick((0..self.rank()).filter(|&own| own != axis)))
    }

    /// The element at a position counted in c order, as a scalar.
    pub fn element(&self, position: usize) -> Self {
        assert!(position < self.len());
        self.derive(self.offset_of(position), self.pick([]))
    }

    /// `count` elements along an axis, from `first` and `step` apart.
    pub fn step(&self, axis: usize, first: usize, step: usize, count: usize) -> Self {
        let part = self.narrow(axis, first..first + count.checked_sub(1).map_or(0, |last| last * step + 1));
        part.derive(0, part.with_axis(axis, count, part.strides()[axis] * step as isize))
    }

    /// The elements that have one position on both axes. They lie along `kept`, and `dropped` goes.
    pub fn diagonal(&self, kept: usize, dropped: usize) -> Self {
        assert!(kept != dropped);
        let (len, stride) =
            (self.dims()[kept].min(self.dims()[dropped]), self.strides()[kept] + self.strides()[dropped]);
        let others = self.pick((0..self.rank()).filter(|&axis| axis != dropped));
        self.derive(0, others.with_axis(kept - usize::from(kept > dropped), len, stride))
    }

    pub fn reverse(&self, axes: Axes) -> Self {
        axes.iter().fold(self.derive(0, self.layout.clone()), |view, axis| {
            let (len, stride) = (view.dims()[axis], view.strides()[axis]);
            view.derive((len as isize - 1) * stride, view.with_axis(axis, len, -stride))
        })
    }
}

impl<Access> Deref for View<'_, Access> {
    type Target = ArrayType;

    #[inline]
    fn deref(&self) -> &ArrayType {
        &self.ty
    }
}
