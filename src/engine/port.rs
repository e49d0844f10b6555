//! Brings one operand's tiles to a kernel and back, through cache-sized blocks where its layout or dtype
//! is not the kernel's.

use crate::array::{DType, Scratch};
use crate::error::Result;
use crate::kernels::{Kernel, LANES, Params, Rows, Strided, Tile, cast, moves};

/// Rows shorter than this are packed together, to spare the kernel a ragged end for each.
pub const LONG_ROW: usize = 2 * LANES;

/// Equal blocks of scratch memory.
pub struct Blocks {
    scratch: Scratch,
    stride: usize,
}

impl Blocks {
    /// `count` blocks of `bytes`, with `extra` bytes from the start of block number `count`.
    #[inline]
    pub fn new(count: usize, bytes: usize, extra: usize) -> Result<Self> {
        // An odd number of cache lines, so that the blocks do not compete for the same cache sets.
        let stride = if bytes == 0 { 0 } else { (bytes.div_ceil(64) | 1) * 64 };
        Ok(Self { scratch: Scratch::new(count * stride + extra)?, stride })
    }

    #[inline]
    pub fn get(&self, index: usize) -> *mut u8 {
        self.scratch.start().wrapping_add(index * self.stride)
    }
}

/// Memory for one operand's tile in the kernel's dtype, and a spare block that conversions may share.
#[derive(Clone, Copy)]
pub struct Stage {
    block: *mut u8,
    spare: *mut u8,
    /// What the block was last loaded with. A broadcast operand asks for the same tile again and again.
    holds: Option<(Strided, Tile)>,
}

impl Stage {
    /// Block 0 is the spare one.
    #[inline]
    pub fn new(blocks: &Blocks, index: usize) -> Self {
        Self { block: blocks.get(index + 1), spare: blocks.get(0), holds: None }
    }
}

#[derive(Clone, Copy)]
pub struct Port {
    stored_size: usize,
    kernel_size: usize,
    cast: Option<Kernel>,
    /// Rows must follow each other without gaps.
    packs: bool,
    /// Writes bypass the cache.
    streams: bool,
}

impl Port {
    #[inline]
    pub fn input(stored: DType, kernel: DType) -> Self {
        Self {
            stored_size: stored.size(),
            kernel_size: kernel.size(),
            cast: cast::kernel(stored, kernel),
            packs: false,
            streams: false,
        }
    }

    #[inline]
    pub fn output(kernel: DType, stored: DType) -> Self {
        Self {
            stored_size: stored.size(),
            kernel_size: kernel.size(),
            cast: cast::kernel(kernel, stored),
            packs: false,
            streams: false,
        }
    }

    pub fn packing(self, packs: bool) -> Self {
        Self { packs, ..self }
    }

    pub fn streaming(self, streams: bool) -> Self {
        Self { streams, ..self }
    }

    pub fn converts(&self) -> bool {
        self.cast.is_some()
    }

    /// The widest element that passes through.
    pub fn element_size(&self) -> usize {
        self.stored_size.max(self.kernel_size)
    }

    /// Whether a kernel can use the tile where it lies.
    #[inline]
    pub fn is_direct(&self, place: Strided, tile: Tile) -> bool {
        self.cast.is_none() && self.is_in_rows(place, tile, self.packs)
    }

    #[inline]
    fn is_in_rows(&self, place: Strided, tile: Tile, packed: bool) -> bool {
        let size = self.stored_size as isize;
        (place.col_stride == size || tile.cols == 1)
            && (!packed || tile.rows == 1 || place.row_stride == tile.cols as isize * size)
    }

    /// The tile at `source`, as the kernel needs it.
    ///
    /// # Safety
    /// `source` must be valid for `tile`, and unless it is direct, the stage's blocks must hold the tile.
    #[inline]
    pub unsafe fn load(&self, source: Strided, tile: Tile, stage: &mut Stage) -> Rows {
        if self.is_direct(source, tile) {
            return Rows::new(source.start, source.row_stride);
        }
        let staged = dense(stage.block, tile, self.kernel_size);
        if stage.holds.replace((source, tile)) == Some((source, tile)) {
            return staged;
        }
        let raw = dense(stage.spare, tile, self.stored_size);
        // SAFETY: the blocks hold the tile, and overlap neither each other nor the source.
        unsafe {
            match &self.cast {
                None => moves::copy(source, staged.strided(self.kernel_size), tile, self.stored_size),
                Some(cast) if self.is_in_rows(source, tile, tile.cols < LONG_ROW) => {
                    cast.run(&[Rows::new(source.start, source.row_stride)], &[staged], tile, &Params::NONE);
                }
                Some(cast) => {
                    moves::copy(source, raw.strided(self.stored_size), tile, self.stored_size);
                    cast.run(&[raw], &[staged], tile, &Params::NONE);
                }
            }
        }
        staged
    }

    /// As [`Self::load`] for an elementwise kernel and a source that is constant along its rows.
    ///
    /// # Safety
    /// `source` must be valid for `rows` rows, and the stage's blocks must hold a chunk for each.
    #[inline]
    pub unsafe fn load_repeated(&self, source: Strided, rows: usize, stage: &mut Stage) -> Rows {
        let rows = if source.row_stride == 0 { 1 } else { rows };
        // SAFETY: with no stride along a row, any number of columns is valid.
        let chunks = unsafe { self.load(source, Tile { rows, cols: LANES }, stage) };
        Rows { stride: if rows == 1 { 0 } else { chunks.stride }, repeats: true, ..chunks }
    }

    /// Where the kernel should write the tile bound for `destination`.
    #[inline]
    pub fn target(&self, destination: Strided, tile: Tile, stage: &Stage) -> Rows {
        if self.is_direct(destination, tile) {
            Rows { streams: self.streams, ..Rows::new(destination.start, destination.row_stride) }
        } else {
            dense(stage.block, tile, self.kernel_size)
        }
    }

    /// Delivers the kernel's results, unless it wrote them in place.
    ///
    /// # Safety
    /// Both places must be valid for `tile`, and either coincide or not overlap. The stage's spare block
    /// must hold the tile if it needs converting.
    #[inline]
    pub unsafe fn store(&self, mut results: Rows, destination: Strided, tile: Tile, stage: &Stage) {
        if results.start == destination.start {
            return;
        }
        let size = self.stored_size;
        // SAFETY: as the caller promises.
        unsafe {
            if let Some(cast) = &self.cast {
                if self.is_in_rows(destination, tile, tile.cols < LONG_ROW) {
                    let to = Rows { streams: self.streams, ..Rows::new(destination.start, destination.row_stride) };
                    return cast.run(&[results], &[to], tile, &Params::NONE);
                }
                let converted = dense(stage.spare, tile, size);
                cast.run(&[results], &[converted], tile, &Params::NONE);
                results = converted;
            }
            if self.streams && self.is_in_rows(destination, tile, false) {
                let one_run = self.is_in_rows(destination, tile, true) && results.stride == destination.row_stride;
                let tile = if one_run { Tile::row(tile.len()) } else { tile };
                moves::stream(results.strided(size), destination, Tile { cols: tile.cols * size, ..tile });
            } else {
                moves::copy(results.strided(size), destination, tile, size);
            }
        }
    }
}

#[inline]
pub fn dense(start: *mut u8, tile: Tile, element_size: usize) -> Rows {
    Rows::new(start, (tile.cols * element_size) as isize)
}
