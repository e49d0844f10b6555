//! Two-dimensional pieces of arrays, the unit in which the engine hands out work.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub rows: usize,
    pub cols: usize,
}

impl Tile {
    pub const fn row(cols: usize) -> Self {
        Self { rows: 1, cols }
    }

    pub const fn len(self) -> usize {
        self.rows * self.cols
    }

    pub const fn transposed(self) -> Self {
        Self { rows: self.cols, cols: self.rows }
    }
}

/// Where a tile lies in any layout. Strides are in bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Strided {
    pub start: *mut u8,
    pub row_stride: isize,
    pub col_stride: isize,
}

impl Strided {
    #[inline(always)]
    pub fn at(self, row: usize, col: usize) -> *mut u8 {
        self.start.wrapping_offset(row as isize * self.row_stride + col as isize * self.col_stride)
    }

    /// The part from `(row, col)` on.
    #[inline(always)]
    pub fn from(self, row: usize, col: usize) -> Self {
        Self { start: self.at(row, col), ..self }
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self { row_stride: self.col_stride, col_stride: self.row_stride, ..self }
    }
}

/// Where a tile with contiguous rows lies.
#[derive(Clone, Copy)]
pub struct Rows {
    pub start: *mut u8,
    /// Bytes from one row to the next.
    pub stride: isize,
    /// Each row is one value, stored as a single chunk of copies. Only elementwise kernels accept this.
    pub repeats: bool,
    /// Writes should bypass the cache. Only elementwise kernels heed this, and only if no input is an output.
    pub streams: bool,
}

impl Rows {
    pub const NONE: Self = Self::new(std::ptr::null_mut(), 0);

    #[inline(always)]
    pub const fn new(start: *mut u8, stride: isize) -> Self {
        Self { start, stride, repeats: false, streams: false }
    }

    #[inline(always)]
    pub fn row(self, row: usize) -> *mut u8 {
        self.start.wrapping_offset(row as isize * self.stride)
    }

    #[inline(always)]
    pub fn strided(self, element_size: usize) -> Strided {
        Strided { start: self.start, row_stride: self.stride, col_stride: element_size as isize }
    }
}
