//! Arrays to and from npy and npz.

use super::NdopsArray;
use super::create::make;
use crate::engine::collected;
use crate::error::Result;
use crate::ffi::error::{guard, guard_count, guard_status};
use crate::ffi::pointers::{borrow, borrow_mut, byte_list, delete, into_handle, list, list_mut, utf8, with_path};
use crate::io::{npy, npz};
use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::path::PathBuf;

/// An open npz file. Only one thread at a time may use it.
pub struct NdopsArchive {
    archive: npz::Archive,
    names: Vec<CString>,
    path: PathBuf,
}

/// Writes into foreign memory, which need not be initialised.
struct RawSink<'a>(&'a mut [MaybeUninit<u8>]);

impl io::Write for RawSink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = self.0.split_off_mut(..bytes.len()).ok_or(io::ErrorKind::WriteZero)?;
        room.iter_mut().zip(bytes).for_each(|(place, &byte)| _ = place.write(byte));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A new array with the contents of an npy file, in the file's order and this machine's byte order; null on
/// error. Free it with ndops_array_delete().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_npy_load(path: *const c_char) -> *mut NdopsArray {
    // SAFETY: the exports' contract.
    make("ndops_npy_load", || NdopsArray::owning(unsafe { with_path(path, npy::load) }?))
}

/// Writes an npy file, as numpy.save() would. Returns 0; or -1 on error, and any old file is then unchanged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_npy_save(path: *const c_char, array: *const NdopsArray) -> c_int {
    // SAFETY: the exports' contract.
    guard_status("ndops_npy_save", || unsafe {
        with_path(path, |path| npy::save(path, &borrow(array, "the array")?.view()?))
    })
}

/// As ndops_npy_load(), from the `size` bytes of such a file in memory. The array is a copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_npy_decode(bytes: *const c_void, size: i64) -> *mut NdopsArray {
    make("ndops_npy_decode", || {
        // SAFETY: the exports' contract.
        let mut bytes = unsafe { byte_list(bytes.cast(), size, "the bytes") }?;
        NdopsArray::owning(npy::read(&mut bytes, size as u64)?)
    })
}

/// As ndops_npy_save(), into memory that has room for `capacity` bytes and is not the array's. Returns the
/// size in bytes, or -1 on error. If `capacity` is 0, it returns the size and writes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_npy_encode(array: *const NdopsArray, bytes: *mut c_void, capacity: i64) -> i64 {
    guard_count("ndops_npy_encode", || {
        // SAFETY: the exports' contract.
        let (array, room) = unsafe { (borrow(array, "the array")?, list_mut(bytes.cast(), capacity, "the bytes")?) };
        let image = npy::Image::of(&array.view()?)?;
        if !room.is_empty() {
            ensure!(image.size() <= room.len(), "it takes {} bytes, but the capacity is {capacity}", image.size());
            image.write(&mut RawSink(room))?;
        }
        Ok(image.size() as i64)
    })
}

/// Opens an npz file, compressed or not, and reads its list of arrays; null on error. Free it with
/// ndops_npz_close().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_npz_open(path: *const c_char) -> *mut NdopsArchive {
    // SAFETY: the exports' contract.
    guard("ndops_npz_open", || unsafe {
        with_path(path, |path| {
            let archive = npz::Archive::open(path)?;
            let names = archive.names().map(c_name).collect::<Result<_>>()?;
            Ok(into_handle(NdopsArchive { archive, names, path: path.to_owned() }))
        })
    })
}

pub(in crate::ffi) fn c_name(name: &str) -> Result<CString> {
    CString::new(name).map_err(|_| error!("the name {name:?} has a NUL in it"))
}

/// The number of arrays in the archive; -1 on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_npz_count(archive: *const NdopsArchive) -> c_int {
    // SAFETY: the exports' contract.
    guard_count("ndops_npz_count", || Ok(unsafe { borrow(archive, "the archive") }?.names.len() as c_int))
}

/// An array's name in UTF-8, without ".npy"; null on error. It lasts as long as the archive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_npz_name(archive: *const NdopsArchive, index: c_int) -> *const c_char {
    guard("ndops_npz_name", || {
        // SAFETY: the exports' contract.
        let names = &unsafe { borrow(archive, "the archive") }?.names;
        let name = usize::try_from(index).ok().and_then(|index| names.get(index));
        Ok(name.ok_or_else(|| error!("the index is {index}, but the archive has {} arrays", names.len()))?.as_ptr())
    })
}

/// As ndops_npy_load(), for the array with this name. The array outlives the archive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_npz_load(archive: *mut NdopsArchive, name: *const c_char) -> *mut NdopsArray {
    make("ndops_npz_load", || {
        // SAFETY: the exports' contract.
        let (name, open) = unsafe { (utf8(name, "the name")?, borrow_mut(archive, "the archive")?) };
        NdopsArray::owning(open.archive.load(name).map_err(|error| error.within(open.path.display()))?)
    })
}

/// Closes the file, and frees the archive and its names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_npz_close(archive: *mut NdopsArchive) {
    // SAFETY: the exports' contract.
    unsafe { delete(archive) }
}

/// Writes `count` arrays under distinct UTF-8 names, as numpy.savez() or numpy.savez_compressed() would.
/// Returns 0; or -1 on error, and any old file is then unchanged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_npz_save(
    path: *const c_char,
    names: *const *const c_char,
    arrays: *const *const NdopsArray,
    count: c_int,
    compress: bool,
) -> c_int {
    // SAFETY: the exports' contract.
    guard_status("ndops_npz_save", || unsafe {
        let pairs = list(names, count, "the names")?.iter().zip(list(arrays, count, "the arrays")?);
        let named = pairs.map(|(&name, &array)| {
            let name = utf8(name, "a name")?;
            Ok((name, borrow(array, "the array").and_then(NdopsArray::view).map_err(|error| error.within(name))?))
        });
        let named = collected(named)?;
        with_path(path, |path| npz::save(path, &named, compress))
    })
}
