//! The axes of a chain, as a stack of planes whose columns follow the results' memory.

use crate::array::{ArrayType, Dims, Layout};
use crate::engine::port::LONG_ROW;
use crate::kernels::{Strided, Tile};

/// A plane with fewer elements is not worth a tile.
const SMALL_PLANE: usize = 4 * LONG_ROW;

struct Axis {
    len: usize,
    /// Each array's, in bytes.
    strides: Vec<isize>,
}

pub struct Grid {
    pub plane: Tile,
    /// The columns, the rows, and then those that count the planes.
    axes: Vec<Axis>,
}

impl Grid {
    /// The arrays broadcast to the result. An epilogue needs rows, so for one the fastest axis is merged with no other.
    pub fn new(result: &Layout, arrays: &[ArrayType], keeps_rows: bool) -> Self {
        let mut order: Dims = (0..result.rank()).filter(|&axis| result.dims()[axis] > 1).collect();
        order.sort_by_key(|&axis| result.strides()[axis]);
        let stride = |array: &ArrayType, axis: usize| {
            (axis + array.rank())
                .checked_sub(result.rank())
                .map_or(0, |own| array.strides()[own] * array.dtype.size() as isize)
        };
        let mut axes: Vec<Axis> = Vec::new();
        for axis in order {
            let (len, strides) = (result.dims()[axis], Vec::from_iter(arrays.iter().map(|array| stride(array, axis))));
            let continues = |inner: &Axis| {
                inner.strides.iter().zip(&strides).all(|(own, outer)| own * inner.len as isize == *outer)
            };
            match &mut axes[..] {
                [_] if keeps_rows => axes.push(Axis { len, strides }),
                [.., inner] if continues(inner) => inner.len *= len,
                _ => axes.push(Axis { len, strides }),
            }
        }
        axes.resize_with(axes.len().max(2), || Axis { len: 1, strides: vec![0; arrays.len()] });
        if axes[0].len * axes[1].len < SMALL_PLANE {
            let longest = (1..axes.len()).max_by_key(|&axis| axes[axis].len).expect("there are rows");
            axes.swap(1, longest);
        }
        Self { plane: Tile { rows: axes[1].len, cols: axes[0].len }, axes }
    }

    pub fn planes(&self) -> usize {
        self.axes[2..].iter().map(|axis| axis.len).product()
    }

    pub fn as_matrix(&self) -> Option<[usize; 2]> {
        (self.axes.len() == 2).then_some([self.plane.rows, self.plane.cols])
    }

    /// Where the tile with this corner lies in an array that starts at `start`.
    #[inline]
    pub fn place(&self, array: usize, start: *mut u8, mut plane: usize, [row, col]: [usize; 2]) -> Strided {
        let mut offset = 0;
        for axis in &self.axes[2..] {
            offset += (plane % axis.len) as isize * axis.strides[array];
            plane /= axis.len;
        }
        let [col_stride, row_stride] = [0, 1].map(|axis| self.axes[axis].strides[array]);
        Strided { start: start.wrapping_offset(offset), row_stride, col_stride }.from(row, col)
    }
}
