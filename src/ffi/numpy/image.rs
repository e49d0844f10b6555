//! Making and reading npy images.

use super::{allocate, allocate_words, contents_of, header_of};
use crate::array::{ArrayType, View, shape_info};
use crate::error::Result;
use crate::ffi::error::guard;
use crate::ffi::pointers::{array_type, list_mut, with_path};
use crate::io::{Header, failure, file, npy};
use std::ffi::{c_char, c_int, c_void};
use std::io::{Read, Seek, Write};
use std::path::Path;

unsafe fn type_to_save(shape: *const c_void, element_size: i64) -> Result<ArrayType> {
    // SAFETY: the caller's promise is passed on.
    let ty = unsafe { array_type(shape.cast()) }?;
    let (dtype, size) = (ty.dtype, ty.dtype.size());
    ensure!(
        element_size == size as i64 || dtype.is_string(),
        "the element size is {element_size}; for {dtype} it must be {size}"
    );
    Ok(ty)
}

unsafe fn shape_info_of(image: *const c_void) -> Result<Vec<i64>> {
    // SAFETY: the caller's promise is passed on.
    let ty = unsafe { header_of(image) }?.ty;
    Ok(shape_info::encode_dense(ty.dtype, ty.dims(), ty.order()))
}

fn read_image(path: &Path) -> Result<*mut c_void> {
    let (mut file, size) = file::open(path)?;
    let header = Header::read(&mut file)?;
    header.check_fits(size)?;
    file.rewind().map_err(failure)?;
    allocate(size as usize, |image| {
        file.read_exact(image).map_err(failure)?;
        header.make_image_native(image);
        Ok(())
    })
}

/// A new npy header, and then a NUL; null on error. `header_size` receives the size of both. The header is to be
/// followed by the array's memory as it lies, which must be gapless in c or f order. Free it with
/// deleteCharArray().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn numpyHeaderForNd4j(
    _data: *mut c_void,
    shape_info: *const c_void,
    element_size: i64,
    header_size: *mut i64,
) -> *mut c_void {
    guard("numpyHeaderForNd4j", || {
        // SAFETY: the exports' contract.
        let (ty, size) = unsafe { (type_to_save(shape_info, element_size)?, list_mut(header_size, 1, "headerSize")?) };
        ensure!(
            ty.is_dense(),
            "shape {:?} has strides {:?}, which no npy header describes; copy the array first",
            ty.dims(),
            ty.strides()
        );
        let header = Header::encode(&ty)?;
        let memory = allocate(header.len(), |mut bytes| bytes.write_all(&header).map_err(failure))?;
        size[0].write(header.len() as i64 + 1);
        Ok(memory)
    })
}

/// A new npy image of an array with any strides; null on error. Free it with deleteCharArray().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn numpyFromNd4j(data: *mut c_void, shape_info: *const c_void, element_size: i64) -> *mut c_void {
    guard("numpyFromNd4j", || {
        // SAFETY: the exports' contract.
        let image = npy::Image::of(&unsafe { View::from_raw(data.cast(), type_to_save(shape_info, element_size)?) }?)?;
        allocate(image.size(), |mut bytes| image.write(&mut bytes))
    })
}

/// A new npy image: the whole of an npy file, and then a NUL; null on error. The file is checked to hold what
/// its header claims, and is put into this machine's byte order. Free it with releaseNumpy().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn numpyFromFile(path: *const c_char) -> *mut c_void {
    // SAFETY: the exports' contract.
    guard("numpyFromFile", || unsafe { with_path(path, read_image) })
}

/// Frees what numpyFromFile() returned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn releaseNumpy(image: *mut c_void) {
    // SAFETY: it came from `calloc`, and the caller gives it up.
    unsafe { libc::free(image) }
}

/// The shape info of an npy image; null on error. The library keeps it for the life of the process.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shapeBufferForNumpy(image: *mut c_void) -> *mut c_void {
    guard("shapeBufferForNumpy", || {
        // SAFETY: the exports' contract.
        Ok(shape_info::intern(&unsafe { shape_info_of(image) }?).as_ptr().cast_mut().cast())
    })
}

/// As shapeBufferForNumpy(), in new memory. Free it with deleteLongArray().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shapeBufferForNumpyHeader(image: *mut c_void) -> *mut c_void {
    // SAFETY: the exports' contract.
    guard("shapeBufferForNumpyHeader", || Ok(allocate_words(&unsafe { shape_info_of(image) }?)?.cast()))
}

/// The address of the elements within an npy image; null on error, as when their byte order is not this machine's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dataPointForNumpy(image: *mut c_void) -> *mut c_void {
    // SAFETY: the exports' contract.
    guard("dataPointForNumpy", || Ok(unsafe { contents_of(image) }?.1))
}

/// The same as dataPointForNumpy().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dataPointForNumpyHeader(image: *mut c_void) -> *mut c_void {
    // SAFETY: the exports' contract.
    guard("dataPointForNumpyHeader", || Ok(unsafe { contents_of(image) }?.1))
}

/// The dtype code of an npy image; 0 on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dataTypeFromNpyHeader(image: *mut c_void) -> c_int {
    // SAFETY: the exports' contract.
    guard("dataTypeFromNpyHeader", || Ok(unsafe { header_of(image) }?.ty.dtype.code()))
}

/// The bytes in each element of an npy image; 0 on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn elementSizeForNpyArray(image: *mut c_void) -> c_int {
    // SAFETY: the exports' contract.
    guard("elementSizeForNpyArray", || Ok(unsafe { header_of(image) }?.ty.dtype.size() as c_int))
}

/// The same as elementSizeForNpyArray().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn elementSizeForNpyArrayHeader(image: *mut c_void) -> c_int {
    // SAFETY: the exports' contract.
    guard("elementSizeForNpyArrayHeader", || Ok(unsafe { header_of(image) }?.ty.dtype.size() as c_int))
}
