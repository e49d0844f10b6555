//! A model's tensors, from its own bytes or from files beside it.

use super::node::lengths;
use super::proto;
use crate::array::{Array, ArrayType, Block, DType, Layout, Order, Pinned, View, ViewMut};
use crate::engine::{copy, filled, read_as};
use crate::error::Result;
use crate::graph::Tensor;
use crate::io::{failure, file};
use foldhash::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path};

/// A tensor this large stays among the model's bytes, however it is aligned there, so that it is in memory only once.
const SHARED_BYTES: usize = 64 << 10;
const MOST_EXTERNAL_BYTES: u64 = 1 << 36;
/// Tied weights may name the same bytes, but no file is read more than this many times over.
const MOST_READINGS: u64 = 4;

const ELEMENT_TYPES: [(i32, DType); 13] = {
    use DType::*;
    [
        (1, F32),
        (2, U8),
        (3, I8),
        (4, U16),
        (5, I16),
        (6, I32),
        (7, I64),
        (9, Bool),
        (10, F16),
        (11, F64),
        (12, U32),
        (13, U64),
        (16, BF16),
    ]
};

pub fn dtype_of(element_type: i64) -> Result<DType> {
    let found = ELEMENT_TYPES.iter().find(|&&(code, _)| element_type == i64::from(code)).map(|&(_, dtype)| dtype);
    found.ok_or_else(|| {
        error!("element type {element_type} is not supported; nor is any string, complex or narrow type")
    })
}

pub fn element_type(dtype: DType) -> i32 {
    ELEMENT_TYPES.iter().find(|&&(_, each)| each == dtype).expect("a graph holds no strings").0
}

pub fn encode(name: String, view: &View) -> Result<proto::Tensor> {
    let (mut raw, dims) = (filled(0u8, view.len() * view.dtype.size())?, view.dims());
    let ty = ArrayType { dtype: view.dtype, layout: Layout::dense(dims, Order::C)? };
    copy(view, &ViewMut::of_mut_slice(&mut raw).carve(0, &ty))?;
    let dims = dims.iter().map(|&len| len as i64).collect();
    Ok(proto::Tensor { name, dims, element_type: element_type(view.dtype), raw: raw.into(), ..Default::default() })
}

/// Reads the tensors of the model in a folder.
pub struct Reader<'a> {
    folder: &'a Path,
    /// From each file, by its device and its number there.
    bytes_read: HashMap<(u64, u64), u64>,
    all_bytes_read: u64,
}

impl<'a> Reader<'a> {
    pub fn beside(model: &'a Path) -> Self {
        let folder = model.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Self { folder, bytes_read: HashMap::default(), all_bytes_read: 0 }
    }

    pub fn read(&mut self, tensor: &proto::Tensor) -> Result<Tensor> {
        self.contents(tensor).map_err(|error| error.within(format_args!("tensor {:?}", tensor.name)))
    }

    fn contents(&mut self, tensor: &proto::Tensor) -> Result<Tensor> {
        let dtype = dtype_of(tensor.element_type.into())?;
        let dims = lengths("the shape", &tensor.dims)?;
        // Each source is checked against the shape before that much memory is asked for.
        let layout = Layout::dense(&dims, Order::C)?;
        let len = layout.len();
        let (bytes, new) = (len * dtype.size(), || Array::zeros(dtype, &dims, Order::C));
        let mut array;
        if tensor.is_external {
            let mut source = self.region(tensor, bytes as u64)?;
            array = new()?;
            source.read_exact(array.bytes_mut()).map_err(failure)?;
        } else if !tensor.raw.is_empty() {
            ensure!(
                tensor.raw.len() == bytes,
                "it has {} bytes; {dtype} of shape {dims:?} takes {bytes}",
                tensor.raw.len()
            );
            if bytes >= SHARED_BYTES {
                return Ok(Tensor {
                    memory: Pinned::new(Block::read_only(tensor.raw.clone()), 0),
                    ty: ArrayType { dtype, layout },
                });
            }
            array = new()?;
            array.bytes_mut().copy_from_slice(&tensor.raw);
        } else {
            let (listed, stored) = match dtype {
                DType::F32 => (View::of_slice(&tensor.floats), dtype),
                DType::F64 => (View::of_slice(&tensor.doubles), dtype),
                DType::I64 => (View::of_slice(&tensor.int64s), dtype),
                DType::U32 | DType::U64 => (View::of_slice(&tensor.uint64s), dtype),
                DType::F16 | DType::BF16 => (View::of_slice(&tensor.int32s), DType::U16),
                _ => (View::of_slice(&tensor.int32s), dtype),
            };
            ensure!(listed.len() == len, "it has {} elements; shape {dims:?} takes {len}", listed.len());
            array = new()?;
            read_as(&listed, &dims, |listed| copy(listed, &array.view_mut().reinterpret(stored)))?;
        }
        Ok(array.into())
    }

    /// The file that holds a tensor's bytes, at the first of them.
    fn region(&mut self, tensor: &proto::Tensor, bytes: u64) -> Result<File> {
        let entry = |key: &str| tensor.external.iter().find(|entry| entry.key == key).map(|entry| entry.value.as_str());
        let number = |key: &str| {
            let parse =
                |text: &str| text.parse().map_err(|_| error!("its {key} is {text:?}; it must be a count of bytes"));
            entry(key).map(parse).transpose()
        };
        let location = entry("location").ok_or_else(|| error!("its data is external, but has no location"))?;
        let (mut file, size) =
            self.open(Path::new(location)).map_err(|error| error.within(format_args!("{location:?}")))?;
        let offset = number("offset")?.unwrap_or(0u64);
        let length = number("length")?.unwrap_or(size.saturating_sub(offset));
        ensure!(
            length == bytes && offset.checked_add(bytes).is_some_and(|end| end <= size),
            "it takes {bytes} bytes, but has {length} from offset {offset} of {location:?}, which holds {size}"
        );

        let metadata = file.metadata().map_err(failure)?;
        let read = self.bytes_read.entry((metadata.dev(), metadata.ino())).or_default();
        (*read, self.all_bytes_read) = (*read + bytes, self.all_bytes_read + bytes);
        ensure!(
            *read <= size.saturating_mul(MOST_READINGS),
            "the tensors take {read} bytes from {location:?}; the limit is {MOST_READINGS} times its {size}"
        );
        ensure!(
            self.all_bytes_read <= MOST_EXTERNAL_BYTES,
            "the external data passes the limit of {MOST_EXTERNAL_BYTES} bytes"
        );
        file.seek(SeekFrom::Start(offset)).map_err(failure)?;
        Ok(file)
    }

    fn open(&self, location: &Path) -> Result<(File, u64)> {
        let leaves = || error!("external data must be within the model's folder");
        if !location.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(leaves());
        }
        // Links are followed first, so that none leads out either.
        let [folder, path] =
            [self.folder, &self.folder.join(location)].map(|path| path.canonicalize().map_err(failure));
        let path = path?;
        if path.starts_with(folder?) { file::open(&path) } else { Err(leaves()) }
    }
}
