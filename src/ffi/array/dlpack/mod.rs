//! Exchange through DLPack, without a copy.

/// cbindgen:ignore
mod tensor;

use super::create::make;
use super::{NdopsArray, NdopsRelease, array_type};
use crate::array::{DTypes, Order};
use crate::error::Result;
use crate::ffi::error::guard;
use crate::ffi::pointers::{borrow, delete, into_handle};
use std::ffi::c_void;
use std::ptr;
use tensor::{CPU, DataType, HOST_DEVICES, MAJOR_VERSION, ManagedTensor, ManagedTensorVersioned, READ_ONLY, Tensor};

/// Memory that `owner` manages.
unsafe fn import(tensor: &Tensor, read_only: bool, release: NdopsRelease, owner: *mut c_void) -> Result<NdopsArray> {
    let device = tensor.device_type;
    ensure!(HOST_DEVICES.contains(&device), "the tensor is on device type {device}; it must be on the CPU ({CPU})");
    let data = tensor.data.cast::<u8>();
    let first = if data.is_null() { data } else { data.wrapping_add(tensor.byte_offset as usize) };
    // SAFETY: a tensor describes live memory until its deleter is called.
    unsafe {
        let ty = array_type(tensor.dtype.dtype()?, tensor.rank, tensor.dims, tensor.strides, Order::C)?;
        NdopsArray::lent(first, &ty, read_only, release, owner)
    }
}

/// What a managed tensor that the library made points to. The array keeps its memory and shape alive.
#[repr(C)]
struct Exported<Managed> {
    managed: Managed,
    array: NdopsArray,
}

fn export<Managed>(array: &NdopsArray, manage: impl FnOnce(Tensor) -> Managed) -> Result<*mut Managed> {
    DTypes::VALUES.check("the array", array.ty.dtype)?;
    let array = array.clone();
    let tensor = Tensor {
        data: array.view()?.data().cast(),
        device_type: CPU,
        device_id: 0,
        rank: array.ty.rank() as i32,
        dtype: DataType::of(array.ty.dtype),
        dims: array.dims().as_ptr(),
        strides: array.strides().as_ptr(),
        byte_offset: 0,
    };
    Ok(into_handle(Exported { managed: manage(tensor), array }).cast())
}

unsafe extern "C" fn delete_exported<Managed>(managed: *mut Managed) {
    // SAFETY: it is the first field of what `export` made.
    unsafe { delete(managed.cast::<Exported<Managed>>()) }
}

/// A new array over a DLPack tensor's memory, read-only if the tensor is; null on error. Free it with
/// ndops_array_delete().
///
/// On success the library owns the tensor, and calls its deleter, on any thread, when nothing shares the memory
/// any more. On error the tensor is still the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_from_dlpack(tensor: *mut ManagedTensorVersioned) -> *mut NdopsArray {
    unsafe extern "C" fn release(owner: *mut c_void) {
        let managed = owner.cast::<ManagedTensorVersioned>();
        // SAFETY: the library owns the tensor, and this is its one release.
        unsafe { (*managed).deleter.map(|deleter| deleter(managed)) };
    }
    // SAFETY: the exports' contract. Every version starts with its number.
    make("ndops_array_from_dlpack", || unsafe {
        let major = *borrow(tensor.cast::<u32>(), "the tensor")?;
        ensure!(major == MAJOR_VERSION, "the tensor is of DLPack version {major}; it must be {MAJOR_VERSION}");
        let managed = borrow(tensor, "the tensor")?;
        import(&managed.tensor, managed.flags & READ_ONLY != 0, Some(release), tensor.cast())
    })
}

/// A new DLPack tensor that shares the array's memory and keeps it alive, read-only if the array is; null on
/// error. Whoever consumes it calls its deleter once, on any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_to_dlpack(array: *const NdopsArray) -> *mut ManagedTensorVersioned {
    guard("ndops_array_to_dlpack", || {
        // SAFETY: the exports' contract.
        let array = unsafe { borrow(array, "the array") }?;
        export(array, |tensor| ManagedTensorVersioned {
            major: MAJOR_VERSION,
            minor: 0,
            manager: ptr::null_mut(),
            deleter: Some(delete_exported),
            flags: if array.is_read_only { READ_ONLY } else { 0 },
            tensor,
        })
    })
}

/// As ndops_array_from_dlpack(), for the structure that DLPack had before 1.0. The array is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_from_dlpack_unversioned(tensor: *mut ManagedTensor) -> *mut NdopsArray {
    unsafe extern "C" fn release(owner: *mut c_void) {
        let managed = owner.cast::<ManagedTensor>();
        // SAFETY: the library owns the tensor, and this is its one release.
        unsafe { (*managed).deleter.map(|deleter| deleter(managed)) };
    }
    // SAFETY: the exports' contract.
    make("ndops_array_from_dlpack_unversioned", || unsafe {
        import(&borrow(tensor, "the tensor")?.tensor, false, Some(release), tensor.cast())
    })
}

/// As ndops_array_to_dlpack(), for the structure that DLPack had before 1.0. That has no flags, so a read-only
/// array is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndops_array_to_dlpack_unversioned(array: *const NdopsArray) -> *mut ManagedTensor {
    guard("ndops_array_to_dlpack_unversioned", || {
        // SAFETY: the exports' contract.
        let array = unsafe { borrow(array, "the array") }?;
        ensure!(!array.is_read_only, "the array is read-only, which only ndops_array_to_dlpack can pass on");
        export(array, |tensor| ManagedTensor { tensor, manager: ptr::null_mut(), deleter: Some(delete_exported) })
    })
}
