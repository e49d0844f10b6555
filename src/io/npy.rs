//! One array as a header and its elements.

use super::{Header, failure, file};
use crate::array::{Array, Dims, Order, View};
use crate::engine;
use crate::error::Result;
use std::io::{ErrorKind, Read, Write};
use std::path::Path;

/// Writing gathers this much at a time, so that a strided array is never copied whole.
const CHUNK_BYTES: usize = 1 << 20;

pub fn load(path: &Path) -> Result<Array> {
    let (mut file, size) = file::open(path)?;
    read(&mut file, size)
}

pub fn save(path: &Path, array: &View) -> Result {
    let image = Image::of(array)?;
    file::replace(path, |mut file| image.write(&mut file))
}

/// Reads from a source of `size` bytes. As in NumPy, any that follow the array are left unread.
pub fn read(source: &mut impl Read, size: u64) -> Result<Array> {
    let header = Header::read(source)?;
    header.check_fits(size)?;
    let mut array = Array::zeros(header.ty.dtype, header.ty.dims(), header.ty.order())?;
    source.read_exact(array.bytes_mut()).map_err(|error| match error.kind() {
        ErrorKind::UnexpectedEof => error!("it is truncated: it ends inside the {} bytes of data", header.data_bytes()),
        _ => failure(error),
    })?;
    header.make_data_native(array.bytes_mut());
    Ok(array)
}

/// An array that npy can hold, ready to be written.
pub struct Image<'a> {
    header: Vec<u8>,
    /// In c order, these are the file's elements.
    elements: View<'a>,
}

impl<'a> Image<'a> {
    pub fn of(array: &View<'a>) -> Result<Self> {
        let header = Header::encode(array)?;
        let elements = match Header::order_for(array) {
            Order::C => array.clone(),
            Order::F => array.permute(&(0..array.rank()).rev().collect::<Dims>()),
        };
        Ok(Self { header, elements })
    }

    pub fn size(&self) -> usize {
        self.header.len() + self.elements.len() * self.elements.dtype.size()
    }

    pub fn write(&self, sink: &mut dyn Write) -> Result {
        sink.write_all(&self.header).map_err(failure)?;
        if self.elements.is_empty() {
            return Ok(());
        }
        let dtype = self.elements.dtype;
        let capacity = self.elements.len().min(CHUNK_BYTES / dtype.size());
        let mut chunk = Array::zeros(dtype, &[capacity], Order::C)?;
        for_each_piece(&self.elements, capacity, &mut |piece| {
            engine::write_as(&chunk.view_mut().narrow(0, 0..piece.len()), piece.dims(), |to| engine::copy(piece, to))?;
            sink.write_all(&chunk.bytes_mut()[..piece.len() * dtype.size()]).map_err(failure)
        })
    }
}

/// Cuts a view into pieces of at most `limit` elements that follow each other in c order.
fn for_each_piece(view: &View, limit: usize, take: &mut dyn FnMut(&View) -> Result) -> Result {
    let Some(axis) = view.dims().iter().position(|&len| len > 1).filter(|_| view.len() > limit) else {
        return take(view);
    };
    let len = view.dims()[axis];
    let step = (limit / (view.len() / len)).max(1);
    (0..len).step_by(step).try_for_each(|at| for_each_piece(&view.narrow(axis, at..len.min(at + step)), limit, take))
}
