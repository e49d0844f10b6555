//! libnd4j's array structs, and the maps of them that it reads from npz files.

use super::{allocate_words, contents_of};
use crate::array::{Order, View};
use crate::error::Result;
use crate::ffi::array::{NdopsArray, c_name};
use crate::ffi::error::guard;
use crate::ffi::pointers::{borrow, delete, into_handle, with_path};
use crate::io::npz;
use std::ffi::{CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr;

/// The size of the buffer that ND4J passes for a name.
const NAME_CAPACITY: usize = 255;

/// Sorted by name.
struct Map(Vec<(CString, NdopsArray)>);

impl Map {
    fn load(path: &Path) -> Result<Self> {
        let mut archive = npz::Archive::open(path)?;
        let mut names: Vec<_> = archive.names().map(str::to_owned).collect();
        names.sort_unstable();
        let entries = names.iter().map(|name| Ok((c_name(name)?, NdopsArray::owning(archive.load(name)?)?)));
        entries.collect::<Result<_>>().map(Self)
    }
}

unsafe fn entry<'a>(map: *const c_void, index: c_int) -> Result<&'a (CString, NdopsArray)> {
    // SAFETY: the caller's promise is passed on.
    let Map(entries) = unsafe { borrow(map.cast(), "the map") }?;
    let entry = usize::try_from(index).ok().and_then(|index| entries.get(index));
    entry.ok_or_else(|| error!("the index is {index}, but the map has {} arrays", entries.len()))
}

unsafe fn get<T: Default>(function: &str, array: *const c_void, read: impl FnOnce(View) -> T) -> T {
    // SAFETY: the exports' contract.
    guard(function, || unsafe { borrow(array.cast::<NdopsArray>(), "the array") }?.view().map(read))
}

/// A new array struct whose data lies in the caller's npy image; null on error. Free it with
/// deleteNPArrayStruct().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loadNpyFromHeader(image: *mut c_void) -> *mut c_void {
    // SAFETY: the exports' contract.
    guard("loadNpyFromHeader", || unsafe {
        let (header, data) = contents_of(image)?;
        Ok(into_handle(NdopsArray::lent(data.cast(), &header.ty, false, None, ptr::null_mut())?).cast())
    })
}

/// A new map of all the arrays in an npz file, sorted by name; null on error. Free it with deleteNPArrayMap().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mapFromNpzFile(path: *const c_char) -> *mut c_void {
    // SAFETY: the exports' contract.
    guard("mapFromNpzFile", || Ok(into_handle(unsafe { with_path(path, Map::load) }?).cast()))
}

/// The number of arrays in a map; 0 on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getNumNpyArraysInMap(map: *mut c_void) -> c_int {
    // SAFETY: the exports' contract.
    guard("getNumNpyArraysInMap", || Ok(unsafe { borrow(map.cast::<Map>(), "the map") }?.0.len() as c_int))
}

/// An array's name, which lasts as long as the map; null on error. Unless `name_buffer` is null, it has 255
/// bytes and receives a copy with its NUL; a name that would not fit is then an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getNpyArrayNameFromMap(
    map: *mut c_void,
    index: c_int,
    name_buffer: *mut c_char,
) -> *const c_char {
    guard("getNpyArrayNameFromMap", || {
        // SAFETY: the exports' contract.
        let (name, _) = unsafe { entry(map, index) }?;
        if !name_buffer.is_null() {
            let bytes = name.as_bytes_with_nul();
            ensure!(bytes.len() <= NAME_CAPACITY, "the name {name:?} does not fit in {NAME_CAPACITY} bytes");
            // SAFETY: the exports' contract.
            unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), name_buffer.cast(), bytes.len()) };
        }
        Ok(name.as_ptr())
    })
}

/// A new array struct that shares the map's data and may outlive it; null on error. Free it with
/// deleteNPArrayStruct().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getNpyArrayFromMap(map: *mut c_void, index: c_int) -> *mut c_void {
    // SAFETY: the exports' contract.
    guard("getNpyArrayFromMap", || Ok(into_handle(unsafe { entry(map, index) }?.1.clone()).cast()))
}

/// The address of an array struct's elements. It may be null for an empty array.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getNpyArrayData(array: *mut c_void) -> *mut c_void {
    // SAFETY: the exports' contract.
    unsafe { get("getNpyArrayData", array, |view| view.data().cast()) }
}

/// The same as getNpyArrayData().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dataPointForNumpyStruct(array: *mut c_void) -> *mut c_void {
    // SAFETY: the exports' contract.
    unsafe { get("dataPointForNumpyStruct", array, |view| view.data().cast()) }
}

/// The rank of an array struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getNpyArrayRank(array: *mut c_void) -> c_int {
    // SAFETY: the exports' contract.
    unsafe { get("getNpyArrayRank", array, |view| view.rank() as c_int) }
}

/// The dimensions of an array struct, in new memory; null on error. Free it with deleteLongArray().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getNpyArrayShape(array: *mut c_void) -> *mut i64 {
    // SAFETY: the exports' contract.
    guard("getNpyArrayShape", || allocate_words(unsafe { borrow(array.cast::<NdopsArray>(), "the array") }?.dims()))
}

/// The order of an array struct, 'c' or 'f'; 0 on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getNpyArrayOrder(array: *mut c_void) -> c_char {
    // SAFETY: the exports' contract.
    unsafe { get("getNpyArrayOrder", array, |view| if view.order() == Order::F { b'f' } else { b'c' } as c_char) }
}

/// The bytes in each element of an array struct; 0 on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getNpyArrayElemSize(array: *mut c_void) -> c_int {
    // SAFETY: the exports' contract.
    unsafe { get("getNpyArrayElemSize", array, |view| view.dtype.size() as c_int) }
}

/// Frees an array struct. An image that it points into stays the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deleteNPArrayStruct(array: *mut c_void) {
    // SAFETY: the exports' contract.
    unsafe { delete(array.cast::<NdopsArray>()) }
}

/// Frees a map, and the data that no array struct shares.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deleteNPArrayMap(map: *mut c_void) {
    // SAFETY: the exports' contract.
    unsafe { delete(map.cast::<Map>()) }
}
