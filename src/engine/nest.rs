//! Loop nests: axes shared by several operands, sorted by stride and merged where they can be.

use crate::array::View;
use crate::kernels::Strided;
use smallvec::SmallVec;

/// An axis shorter than this does not fill a vector.
pub const SHORT: usize = 16;

#[derive(Clone, Copy)]
pub struct Axis<const N: usize> {
    pub len: usize,
    /// Each operand's stride, in bytes.
    pub strides: [isize; N],
}

impl<const N: usize> Axis<N> {
    pub const UNIT: Self = Self { len: 1, strides: [0; N] };

    /// Axis `axis` of up to `N` operands, with the length that it has in the first.
    #[inline]
    pub fn of(operands: &[&View], axis: usize) -> Self {
        let mut strides = [0; N];
        for (stride, operand) in strides.iter_mut().zip(operands) {
            *stride = operand.strides()[axis] * operand.dtype.size() as isize;
        }
        Self { len: operands[0].dims()[axis], strides }
    }

    /// How far apart an operand's elements are. An operand that repeats counts as the farthest.
    #[inline]
    pub fn spacing(&self, operand: usize) -> usize {
        self.strides[operand].unsigned_abs().wrapping_sub(1)
    }
}

/// Where an operand's tile over two axes lies.
#[inline]
pub fn place<const N: usize>(start: *mut u8, operand: usize, rows: &Axis<N>, cols: &Axis<N>) -> Strided {
    Strided { start, row_stride: rows.strides[operand], col_stride: cols.strides[operand] }
}

/// Innermost first, without axes of length 1.
pub struct Nest<const N: usize>(SmallVec<[Axis<N>; 4]>);

impl<const N: usize> Nest<N> {
    #[inline]
    pub fn new(axes: impl Iterator<Item = Axis<N>>, spacing: impl Fn(&Axis<N>) -> usize) -> Self {
        let mut axes: SmallVec<[Axis<N>; 4]> = axes.filter(|axis| axis.len != 1).collect();
        axes.sort_by_key(spacing);
        axes.dedup_by(|outer, inner| {
            let continues = (0..N).all(|operand| outer.strides[operand] == inner.strides[operand] * inner.len as isize);
            if continues {
                inner.len *= outer.len;
            }
            continues
        });
        Self(axes)
    }

    pub fn axes(&self) -> &[Axis<N>] {
        &self.0
    }

    /// Removes an axis, to be handled inside a tile. Past the end there are unit axes.
    #[inline]
    pub fn take(&mut self, index: usize) -> Axis<N> {
        if index < self.0.len() { self.0.remove(index) } else { Axis::UNIT }
    }

    /// Removes the innermost axis or, if that is short, the longest.
    #[inline]
    pub fn take_for_vectors(&mut self) -> Axis<N> {
        match self.0.first() {
            Some(inner) if inner.len < SHORT => {
                self.take((0..self.0.len()).rev().max_by_key(|&index| self.0[index].len).unwrap_or(0))
            }
            _ => self.take(0),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.iter().map(|axis| axis.len).product()
    }

    /// Each operand's offset at step `index` of the nest.
    #[inline]
    pub fn offsets(&self, mut index: usize) -> [isize; N] {
        let mut offsets = [0; N];
        for axis in &self.0 {
            let step = (index % axis.len) as isize;
            index /= axis.len;
            for (offset, stride) in offsets.iter_mut().zip(axis.strides) {
                *offset += step * stride;
            }
        }
        offsets
    }
}

/// An axis cut into pieces of one length, the last perhaps shorter.
#[derive(Clone, Copy)]
pub struct Pieces {
    pub total: usize,
    pub len: usize,
    pub count: usize,
}

impl Pieces {
    #[inline]
    pub fn new(total: usize, longest: usize) -> Self {
        let len = longest.min(total).max(1);
        Self { total, len, count: if len >= total { 1 } else { total.div_ceil(len) } }
    }

    /// As many pieces as [`Self::new`] gives, without a short last one.
    #[inline]
    pub fn even(total: usize, longest: usize) -> Self {
        Self::new(total, total.div_ceil(Self::new(total, longest).count))
    }

    /// The start and length of a piece.
    #[inline]
    pub fn get(self, index: usize) -> (usize, usize) {
        (index * self.len, self.len.min(self.total - index * self.len))
    }
}
