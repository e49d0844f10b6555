//! Reads a vector of any dtype and stride as one primitive type, a block at a time.

use super::nest::Axis;
use super::port::{Blocks, Port, Stage};
use crate::array::{Primitive, View};
use crate::error::Result;
use crate::kernels::element::Unaligned;
use crate::kernels::{Strided, Tile};
use std::marker::PhantomData;
use std::slice;

pub const BLOCK: usize = 1024;

pub struct Reader<P> {
    vector: Strided,
    port: Port,
    stage: Stage,
    _blocks: Blocks,
    marker: PhantomData<P>,
}

impl<P: Primitive> Reader<P> {
    pub fn new(vector: &View) -> Result<Self> {
        let blocks = Blocks::new(2, BLOCK * size_of::<i64>(), 0)?;
        Ok(Self {
            vector: Strided { start: vector.data(), row_stride: 0, col_stride: Axis::<1>::of(&[vector], 0).strides[0] },
            port: Port::input(vector.dtype, P::DTYPE),
            stage: Stage::new(&blocks, 0),
            _blocks: blocks,
            marker: PhantomData,
        })
    }

    /// Takes one of the vector's [`Pieces`](super::nest::Pieces), of at most [`BLOCK`].
    pub fn read(&mut self, (first, count): (usize, usize)) -> &[Unaligned<P>] {
        if count == 0 {
            return &[];
        }
        // SAFETY: the piece lies within the vector and fits the blocks, and no output overlaps either.
        unsafe {
            let loaded = self.port.load(self.vector.from(0, first), Tile::row(count), &mut self.stage);
            slice::from_raw_parts(loaded.start.cast(), count)
        }
    }
}
