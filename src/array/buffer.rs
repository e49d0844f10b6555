//! Data buffers: shared storage that can be grown, replaced or closed, seen from a byte offset.

use super::{Block, DType};
use crate::error::Result;
use arc_swap::{ArcSwap, Guard};
use parking_lot::Mutex;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

#[derive(Clone)]
pub struct Buffer {
    storage: Arc<Storage>,
    offset: usize,
}

struct Storage {
    /// Swapped whole, so that a running call keeps the block that it started with, without a lock.
    block: ArcSwap<Block>,
    /// The size in bytes that the caller last declared. Holding the lock serialises changes of block.
    declared: Mutex<usize>,
    element_size: usize,
    device: AtomicI32,
}

/// Keeps a buffer's present memory alive, whatever happens to the buffer meanwhile.
pub struct Pinned {
    block: Guard<Arc<Block>>,
    offset: usize,
}

impl Buffer {
    /// A buffer that has a size but no memory yet.
    pub fn unallocated(dtype: DType, elements: i64) -> Result<Self> {
        let storage = Storage {
            block: ArcSwap::from_pointee(Block::EMPTY),
            declared: Mutex::new(0),
            // libnd4j counts four bytes for each element of any string type.
            element_size: if dtype.is_string() { 4 } else { dtype.size() },
            device: AtomicI32::new(0),
        };
        let buffer = Self { storage: Arc::new(storage), offset: 0 };
        buffer.declare(elements)?;
        Ok(buffer)
    }

    pub fn bytes_for(&self, elements: i64) -> Result<usize> {
        ensure!(elements >= 0, "the number of elements is {elements}; it must not be negative");
        let bytes = elements.checked_mul(self.storage.element_size as i64);
        bytes.map(|bytes| bytes as usize).ok_or_else(|| error!("{elements} elements are more than memory can address"))
    }

    /// Sets the size that [`Self::allocate`] will give.
    pub fn declare(&self, elements: i64) -> Result {
        *self.storage.declared.lock() = self.bytes_for(elements)?;
        Ok(())
    }

    /// Gives the buffer zeroed memory if it has none.
    pub fn allocate(&self) -> Result {
        if self.storage.block.load().start().is_null() { self.grow_storage(0) } else { Ok(()) }
    }

    /// Moves the contents to owned memory of at least `bytes`, if the storage is smaller.
    pub fn grow_storage(&self, bytes: usize) -> Result {
        let mut declared = self.storage.declared.lock();
        let old = self.storage.block.load_full();
        let bytes = if old.start().is_null() { bytes.max(*declared) } else { bytes };
        if bytes > old.len() {
            let new = Block::zeroed(bytes)?;
            if old.len() > 0 {
                // SAFETY: the blocks are distinct, and both hold at least `old.len()` bytes.
                unsafe { ptr::copy_nonoverlapping(old.start(), new.start(), old.len()) };
            }
            self.storage.block.store(Arc::new(new));
            *declared = bytes;
        }
        Ok(())
    }

    /// Grows the storage until `bytes` follow this handle's offset.
    pub fn reserve(&self, bytes: usize) -> Result {
        self.grow_storage(self.offset.saturating_add(bytes))
    }

    /// Makes every view of the storage use `block`. The old memory goes once no call is using it.
    pub fn replace(&self, block: Block) {
        let mut declared = self.storage.declared.lock();
        *declared = block.len();
        self.storage.block.store(Arc::new(block));
    }

    /// Another handle to the storage, `offset` bytes from the storage's start.
    pub fn view(&self, offset: usize) -> Self {
        Self { storage: Arc::clone(&self.storage), offset }
    }

    pub fn storage_bytes(&self) -> usize {
        self.storage.block.load().len()
    }

    pub fn use_count(&self) -> usize {
        Arc::strong_count(&self.storage)
    }

    pub fn device(&self) -> i32 {
        self.storage.device.load(Relaxed)
    }

    pub fn set_device(&self, device: i32) {
        self.storage.device.store(device, Relaxed);
    }

    #[inline]
    pub fn pin(&self) -> Pinned {
        Pinned { block: self.storage.block.load(), offset: self.offset }
    }
}

/// A clone holds a reference of its own, so unlike a buffer's pin it may be kept for long.
impl Clone for Pinned {
    fn clone(&self) -> Self {
        Self { block: Guard::from_inner(Arc::clone(&self.block)), offset: self.offset }
    }
}

impl Pinned {
    /// Memory that belongs to no buffer, seen from `offset`.
    pub fn new(block: Block, offset: usize) -> Self {
        Self { block: Guard::from_inner(Arc::new(block)), offset }
    }

    /// The same memory seen from `bytes` further on, if that is within it.
    pub fn shifted(&self, bytes: isize) -> Option<Self> {
        let offset = self.offset.checked_add_signed(bytes).filter(|&offset| offset <= self.block.len())?;
        Some(Self { offset, ..self.clone() })
    }

    /// A new buffer that starts out with this memory.
    pub fn to_buffer(&self, dtype: DType) -> Result<Buffer> {
        let buffer = Buffer::unallocated(dtype, 0)?;
        *buffer.storage.declared.lock() = self.block.len();
        buffer.storage.block.store(Arc::clone(&self.block));
        Ok(Buffer { offset: self.offset, ..buffer })
    }

    /// The handle's address: null if there is no memory.
    #[inline]
    pub fn address(&self) -> *mut u8 {
        if self.block.start().is_null() { ptr::null_mut() } else { self.block.start().wrapping_add(self.offset) }
    }

    /// The byte offsets from [`Self::address`] that lie in the storage.
    #[inline]
    pub fn bounds(&self) -> std::ops::Range<isize> {
        -(self.offset as isize)..self.block.len() as isize - self.offset as isize
    }
}
