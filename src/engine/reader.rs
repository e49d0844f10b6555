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

pub struct Reader<'a, P> {
    vector: Strided,
    len: usize,
    port: Port,
    stage: Stage,
    _blocks: Blocks,
    marker: PhantomData<&'a [P]>,
}

impl<'a, P: Primitive> Reader<'a, P> {
    /// Nothing may write the vector while a piece of it is borrowed.
    pub fn new(vector: &View<'a>) -> Result<Self> {
        let blocks = Blocks::new(2, BLOCK * size_of::<i64>(), 0)?;
        Ok(Self {
            vector: Strided { start: vector.data(), row_stride: 0, col_stride: Axis::<1>::of(&[vector], 0).strides[0] },
            len: vector.len().min(vector.dims()[0]),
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
        assert!(count <= BLOCK && first + count <= self.len);
        // SAFETY: the piece lies within the vector and fits the blocks. Its users isolate the vector from their outputs.
        unsafe {
            let loaded = self.port.load(self.vector.from(0, first), Tile::row(count), &mut self.stage);
            slice::from_raw_parts(loaded.start.cast(), count)
        }
    }
}
