//! Dimensions and strides, and the ways to rearrange them without moving data.

use super::DType;
use crate::error::{Error, Result};
use smallvec::{SmallVec, smallvec};
use std::ops::{Deref, Range};

pub const MAX_RANK: usize = 32;

/// Bounds lengths and offsets in elements, so that no arithmetic on them in bytes can overflow.
const MAX_ELEMENTS: usize = 1 << 56;

pub type Dims = SmallVec<[usize; 6]>;
pub type Strides = SmallVec<[isize; 6]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    C,
    F,
}

/// Where an array's elements lie, in elements from its first.
///
/// Small calls spend most of their time on layouts, so this one is short enough to move in registers,
/// and knows the answers to the questions that every call asks.
#[derive(Debug)]
pub struct Layout {
    /// The dimensions, then the strides. Those are zero along axes of length 1 and in empty arrays, so that
    /// equal placements have equal words.
    words: SmallVec<[usize; INLINE_WORDS]>,
    len: usize,
    extent: Range<isize>,
    dense: bool,
    /// The order that results derived from this array should have.
    order: Order,
    shapeless: bool,
}

const INLINE_WORDS: usize = 8;

impl Clone for Layout {
    #[inline(always)]
    fn clone(&self) -> Self {
        if self.words.spilled() {
            return Self { words: self.words.clone(), extent: self.extent(), ..*self };
        }
        // SAFETY: a layout that is not on the heap owns nothing.
        unsafe { std::ptr::read(self) }
    }
}

impl Layout {
    #[inline]
    pub fn new(dims: &[usize], strides: &[isize], order: Order) -> Result<Self> {
        Self::from_axes(dims.iter().copied().zip(strides.iter().copied()), order)
    }

    /// From the length and stride of each axis.
    #[inline(always)]
    pub fn from_axes(axes: impl ExactSizeIterator<Item = (usize, isize)>, order: Order) -> Result<Self> {
        let rank = axes.len();
        let mut words = match 2 * rank {
            count @ ..=INLINE_WORDS => SmallVec::from_buf_and_len([0; INLINE_WORDS], count),
            count => smallvec![0; count],
        };
        let (dims, strides) = words.split_at_mut(rank);
        let (mut product, mut below, mut above, mut empty) = (1usize, 0usize, 0usize, false);
        // In c order each stride is a block of the next; in f order, of all the axes before it.
        let (mut in_c_order, mut in_f_order, mut last_stride) = (true, true, 1);
        for ((len, stride), (dim, kept_stride)) in axes.zip(dims.iter_mut().zip(strides.iter_mut())) {
            *dim = len;
            empty |= len == 0;
            if len > 1 {
                *kept_stride = stride as usize;
                in_c_order &= product == 1 || last_stride == stride.wrapping_mul(len as isize);
                in_f_order &= stride as usize == product;
                (product, last_stride) = (product.saturating_mul(len), stride);
                let reach = stride.unsigned_abs().saturating_mul(len - 1);
                if stride < 0 { below = below.saturating_add(reach) } else { above = above.saturating_add(reach) }
            }
        }
        if product > MAX_ELEMENTS || !empty && below.saturating_add(above) > MAX_ELEMENTS {
            return Err(too_large(dims, strides, product));
        }
        let (mut len, mut extent) = (product, (below as isize).wrapping_neg()..(above as isize).wrapping_add(1));
        if empty {
            strides.fill(0);
            (len, extent) = (0, 0..0);
        }
        let dense = empty || in_f_order || in_c_order && last_stride == 1;
        Ok(Self { words, len, extent, dense, order, shapeless: false })
    }

    pub fn dense(dims: &[usize], order: Order) -> Result<Self> {
        Self::new(dims, &dense_strides(dims, order), order)
    }

    /// libnd4j's empty array of rank 0. It has dimensions `[0]` here, and absorbs any shape in a broadcast.
    pub fn shapeless() -> Self {
        Self { words: smallvec![0, 0], len: 0, extent: 0..0, dense: true, order: Order::C, shapeless: true }
    }

    #[inline]
    pub fn dims(&self) -> &[usize] {
        &self.words[..self.rank()]
    }

    #[inline]
    pub fn strides(&self) -> &[isize] {
        let strides = &self.words[self.rank()..];
        // SAFETY: the types have one size and alignment, and any bits are valid in both.
        unsafe { std::slice::from_raw_parts(strides.as_ptr().cast(), strides.len()) }
    }

    #[inline]
    pub fn rank(&self) -> usize {
        self.words.len() / 2
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn is_shapeless(&self) -> bool {
        self.shapeless
    }

    pub fn order(&self) -> Order {
        self.order
    }

    /// Length and stride of each axis.
    #[inline]
    pub fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, isize)> + ExactSizeIterator {
        self.dims().iter().copied().zip(self.strides().iter().copied())
    }

    /// From the lowest offset of any element to one past the highest.
    #[inline]
    pub fn extent(&self) -> Range<isize> {
        self.extent.clone()
    }

    /// The one stride that visits all the elements in `order`, if there is one.
    #[inline]
    pub fn even_stride(&self, order: Order) -> Option<isize> {
        #[inline]
        fn nested(inner_first: impl Iterator<Item = (usize, isize)>) -> Option<isize> {
            let mut long = inner_first.filter(|&(len, _)| len > 1);
            let Some((len, step)) = long.next() else { return Some(1) };
            long.try_fold(step * len as isize, |next, (len, stride)| {
                (stride == next).then_some(stride * len as isize)
            })?;
            Some(step)
        }
        if order == Order::C { nested(self.axes().rev()) } else { nested(self.axes()) }
    }

    /// Whether the elements fill consecutive positions, in c or f order.
    #[inline]
    pub fn is_dense(&self) -> bool {
        self.dense
    }

    /// Whether the elements fill consecutive positions, with the axes in any order.
    #[inline]
    pub fn is_gapless(&self) -> bool {
        let outward =
            |&step: &isize| self.axes().find(|&(_, stride)| stride == step).map(|(len, _)| step * len as isize);
        self.dense || std::iter::successors(Some(1), outward).last() == Some(self.len as isize)
    }

    /// Whether the dimensions and strides are the same.
    #[inline]
    pub fn matches(&self, other: &Self) -> bool {
        same_words(&self.words, &other.words)
    }

    /// The offset of the element at a position counted in c order.
    pub fn offset_of(&self, mut position: usize) -> isize {
        let mut offset = 0;
        for (len, stride) in self.axes().rev() {
            offset += (position % len) as isize * stride;
            position /= len;
        }
        offset
    }

    #[inline]
    pub fn has_dims(&self, dims: &[usize]) -> bool {
        same_words(self.dims(), dims)
    }

    /// Whether the dimensions are `dims`, axes of length 1 aside.
    pub fn has_long_axes_of(&self, dims: &[usize]) -> bool {
        let is_long = |len: &&usize| **len != 1;
        self.dims().iter().filter(is_long).eq(dims.iter().filter(is_long))
    }

    /// The listed axes alone, in the order listed.
    pub fn pick(&self, axes: impl IntoIterator<Item = usize>) -> Self {
        let (dims, strides): (Dims, Strides) = axes.into_iter().map(|a| (self.dims()[a], self.strides()[a])).unzip();
        Self::new(&dims, &strides, self.order).expect("part of a valid layout is valid")
    }

    pub(super) fn with_axis(&self, axis: usize, len: usize, stride: isize) -> Self {
        let axes = self.axes().enumerate().map(|(index, own)| if index == axis { (len, stride) } else { own });
        Self::from_axes(axes, self.order).expect("part of a valid layout is valid")
    }

    #[inline]
    pub fn broadcasts_to(&self, dims: &[usize]) -> bool {
        self.rank() <= dims.len()
            && self.dims().iter().rev().zip(dims.iter().rev()).all(|(&own, &len)| own == len || own == 1)
    }

    /// Repeats along new leading axes and axes of length 1, as NumPy does.
    pub(super) fn broadcast(&self, dims: &[usize]) -> Result<Self> {
        ensure!(self.broadcasts_to(dims), "shape {:?} does not broadcast to {dims:?}", self.dims());
        let mut strides: Strides = smallvec![0; dims.len() - self.rank()];
        strides.extend_from_slice(self.strides());
        Self::new(dims, &strides, self.order)
    }

    /// The same elements at the same c-order positions under other dimensions, if strides can do that.
    pub(super) fn reshape(&self, dims: &[usize]) -> Option<Self> {
        let mut strides: Strides = smallvec![0; dims.len()];
        let mut old = self.axes().rev().filter(|&(len, _)| len != 1);
        // The evenly spaced run that the new axes are being cut from, innermost first.
        let (mut run, mut step) = (1, 0);
        for (&len, stride) in dims.iter().zip(&mut strides).rev().filter(|(len, _)| **len > 1 && !self.is_empty()) {
            while run % len != 0 {
                let (next_len, next_stride) = old.next()?;
                if run == 1 {
                    step = next_stride;
                } else if next_stride != step * run as isize {
                    return None;
                }
                run *= next_len;
            }
            *stride = step;
            (run, step) = (run / len, step * len as isize);
        }
        Self::new(dims, &strides, self.order).ok().filter(|new| new.len == self.len)
    }
}

#[cold]
fn too_large(dims: &[usize], strides: &[usize], product: usize) -> Error {
    if product > MAX_ELEMENTS {
        return error!("shape {dims:?} is too large; the limit is 2^56 elements");
    }
    let strides: Vec<_> = strides.iter().map(|&stride| stride as isize).collect();
    error!("shape {dims:?} with strides {strides:?} spans over 2^56 elements")
}

/// Slice equality calls `memcmp`, which costs more than a few axes do.
#[inline]
fn same_words(a: &[usize], b: &[usize]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b)
}

/// The strides of a gapless array, as libnd4j writes them.
pub(super) fn dense_strides(dims: &[usize], order: Order) -> Strides {
    let mut strides: Strides = smallvec![0; dims.len()];
    let mut next = 1isize;
    for step in 0..dims.len() {
        let axis = if order == Order::C { dims.len() - 1 - step } else { step };
        strides[axis] = next;
        next = next.saturating_mul(dims[axis] as isize);
    }
    strides
}

/// The shape that NumPy's broadcasting gives two operands.
#[inline]
pub fn broadcast_dims(a: &[usize], b: &[usize]) -> Result<Dims> {
    let (longer, shorter) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let mut dims = Dims::from_slice(longer);
    for (len, &other) in dims.iter_mut().rev().zip(shorter.iter().rev()) {
        ensure!(
            *len == other || *len == 1 || other == 1,
            "shapes {a:?} and {b:?} do not broadcast; counted from the last, axes must be equal or of length 1"
        );
        *len = if *len == 1 { other } else { *len };
    }
    Ok(dims)
}

/// Dimensions that layouts of one length can all take without a copy, if there are any.
///
/// Each layout must be cut wherever its strides stop nesting, and every cut must divide the next.
pub fn common_dims<'a>(layouts: impl IntoIterator<Item = &'a Layout>) -> Option<Dims> {
    let mut cuts = Dims::new();
    for layout in layouts {
        let (mut inner_len, mut next_stride) = (1, None);
        for (len, stride) in layout.axes().rev().filter(|&(len, _)| len > 1) {
            if next_stride != Some(stride) {
                cuts.push(inner_len);
            }
            (inner_len, next_stride) = (inner_len * len, Some(stride * len as isize));
        }
        cuts.push(inner_len);
    }
    cuts.sort_unstable();
    cuts.dedup();
    cuts.windows(2).rev().map(|pair| pair[1].is_multiple_of(pair[0]).then_some(pair[1] / pair[0])).collect()
}

/// All there is to an array but its data.
#[derive(Clone, Debug)]
pub struct ArrayType {
    pub dtype: DType,
    pub layout: Layout,
}

impl Deref for ArrayType {
    type Target = Layout;

    #[inline]
    fn deref(&self) -> &Layout {
        &self.layout
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reshape_keeps_every_position_or_is_refused() {
        let shapes: [&[usize]; 7] = [&[24], &[4, 6], &[6, 4], &[2, 3, 4], &[2, 1, 12], &[3, 2, 2, 2], &[8, 3]];
        for strides in [[12, 4, 1], [24, 8, 2], [100, 4, 1], [15, 5, 1], [1, 2, 6], [-12, -4, -1], [0, 0, 0]] {
            let layout = Layout::new(&[2, 3, 4], &strides, Order::C).unwrap();
            for dims in shapes {
                let offsets: Vec<_> = (0..24).map(|position| layout.offset_of(position)).collect();
                let only_candidate: Strides =
                    dense_strides(dims, Order::C).iter().map(|&s| offsets[s as usize]).collect();
                let candidate = Layout::new(dims, &only_candidate, Order::C).unwrap();
                let possible = (0..24).all(|position| candidate.offset_of(position) == offsets[position]);
                let found = layout.reshape(dims).map(|layout| layout.words);
                assert_eq!(found, possible.then_some(candidate.words), "{strides:?} to {dims:?}");
            }
        }
    }
}
