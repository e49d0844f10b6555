//! Arrays while a graph is specialised: some have their elements already, and the others only a place.

use crate::array::{Array, ArrayType, Pinned, View};
use crate::error::Result;
use std::ops::Deref;

/// An array that shares its memory.
#[derive(Clone)]
pub struct Tensor {
    pub memory: Pinned,
    pub ty: ArrayType,
}

impl Tensor {
    pub fn view(&self) -> Result<View<'_>> {
        View::of_buffer(&self.memory, self.ty.clone())
    }

    /// How many bytes after this one's first element a view of the same memory has its own.
    pub(super) fn offset_of(&self, view: &View) -> isize {
        if view.is_empty() { 0 } else { view.data().addr().wrapping_sub(self.memory.address().addr()) as isize }
    }

    pub(super) fn shifted(&self, offset: isize, ty: ArrayType) -> Self {
        Self { memory: self.memory.shifted(offset).expect("a view lies in its memory"), ty }
    }
}

impl From<Array> for Tensor {
    fn from(array: Array) -> Self {
        let (block, ty) = array.into_parts();
        Self { memory: Pinned::new(block, 0), ty }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Storage {
    Input(usize),
    /// The dense result of a step.
    Buffer(usize),
}

/// An array that exists only during a run. A view costs no step: it is another of these, on the same storage.
#[derive(Clone)]
pub struct Pending {
    pub storage: Storage,
    /// In bytes.
    pub offset: isize,
    pub ty: ArrayType,
}

#[derive(Clone)]
pub enum Value {
    Known(Tensor),
    Pending(Pending),
}

impl Value {
    pub(super) fn buffer(&self) -> Option<usize> {
        match self {
            Self::Pending(Pending { storage: Storage::Buffer(buffer), .. }) => Some(*buffer),
            _ => None,
        }
    }

    /// Whether this starts where a buffer of that type does, with its dtype and as many elements.
    pub(super) fn fills(&self, buffer: &ArrayType) -> bool {
        matches!(self, Self::Pending(Pending { offset: 0, .. }))
            && (self.dtype, self.len()) == (buffer.dtype, buffer.len())
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Pending(a), Self::Pending(b)) if (a.storage, a.offset) == (b.storage, b.offset))
            && are_alike(self, other)
    }

    pub fn into_known(self) -> Option<Tensor> {
        match self {
            Self::Known(tensor) => Some(tensor),
            Self::Pending(_) => None,
        }
    }
}

impl AsRef<Self> for Value {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Deref for Value {
    type Target = ArrayType;

    fn deref(&self) -> &ArrayType {
        let (Self::Known(Tensor { ty, .. }) | Self::Pending(Pending { ty, .. })) = self;
        ty
    }
}

/// The same dtype, shape and strides.
pub fn are_alike(a: &ArrayType, b: &ArrayType) -> bool {
    a.dtype == b.dtype && a.matches(b) && a.is_shapeless() == b.is_shapeless()
}

pub fn byte_len(ty: &ArrayType) -> usize {
    ty.len() * ty.dtype.size()
}
