//! The entry points of the numbered ops.

mod maps;

mod reductions;

mod random;

use super::data_buffer::OpaqueDataBuffer;
use super::error::guard_op;
use super::pointers::{array_type, borrow, shape_words};
use crate::array::{DType, DTypes, Flat, FlatMut, MAX_RANK, Pinned, Scalar, View, ViewMut};
use crate::error::Result;
use crate::ops::legacy::{self, Family, Invocation};
use smallvec::SmallVec;
use std::ffi::{c_int, c_void};
use std::ptr;

/// Reads an entry of `extraParams` as a dtype; `None` if the caller passed null.
#[inline(always)]
unsafe fn reader(extra_params: *const c_void) -> impl Fn(usize, DType) -> Option<Scalar> {
    move |position, dtype| {
        // SAFETY: extraParams has the entries that the op documents, and only those are asked for.
        (!extra_params.is_null())
            .then(|| unsafe { Scalar::read(extra_params.cast::<u8>().add(position * dtype.size()), dtype) })
    }
}

/// Looks up the op, and runs `body` with errors labelled by the function and the op.
#[inline]
unsafe fn invoke(
    function: &str,
    family: Family,
    number: c_int,
    extra_params: *const c_void,
    body: impl FnOnce(&Invocation) -> Result,
) {
    // SAFETY: the exports' contract.
    let extras = unsafe { reader(extra_params) };
    guard_op(function, || {
        let row = legacy::find(family, number)?;
        body(&Invocation { family, row, extras: &extras }).map_err(|error| error.within(row.name))
    });
}

/// A buffer and a shape info, as the caller passed them. Its views keep the memory alive.
pub(super) struct Operand {
    name: &'static str,
    memory: Option<Pinned>,
    shape: *const i64,
}

impl Operand {
    #[inline]
    pub(super) unsafe fn new(name: &'static str, buffer: *const OpaqueDataBuffer, shape: *const i64) -> Self {
        // SAFETY: the exports' contract.
        Self { name, memory: unsafe { borrow(buffer, name) }.ok().map(|buffer| buffer.0.pin()), shape }
    }

    #[inline(always)]
    fn view(&self) -> Result<View<'_>> {
        // SAFETY: as promised to `new`.
        let ty = unsafe { array_type(self.shape) }?;
        match &self.memory {
            Some(memory) => View::of_buffer(memory, ty),
            // SAFETY: null data is refused unless the array is empty.
            None => unsafe { View::from_raw(ptr::null_mut(), ty) },
        }
    }

    #[inline(always)]
    fn flat(&self) -> Option<Flat<'_>> {
        // SAFETY: as promised to `new`.
        Flat::of_buffer(self.memory.as_ref()?, unsafe { shape_words(self.shape) }.ok()?)
    }

    #[inline(always)]
    fn flat_output(&self) -> Option<FlatMut<'_>> {
        // SAFETY: the caller passed this buffer to be written.
        self.flat().map(|flat| unsafe { flat.writable() })
    }

    pub(super) fn input(&self) -> Result<View<'_>> {
        self.view().map_err(|error| error.within(self.name))
    }

    pub(super) fn output(&self) -> Result<ViewMut<'_>> {
        // SAFETY: the caller passed this buffer to be written.
        self.view().and_then(|view| unsafe { view.writable() }).map_err(|error| error.within(self.name))
    }

    fn axes(&self) -> Result<SmallVec<[i64; 6]>> {
        let axes = self.input()?;
        DTypes::INTEGERS.check(self.name, axes.dtype)?;
        ensure!(axes.len() <= MAX_RANK, "{} axes are listed; there can be at most {MAX_RANK}", axes.len());
        Ok(axes.scalars().map(|axis| axis.to_integer().unwrap_or(i64::MAX)).collect())
    }
}
