//! The device functions, answered as libnd4j's CPU build answers them.

use std::ffi::{c_char, c_int, c_void};
use std::ptr;

/// Where a device's streams and handles would be kept.
pub enum OpaqueLaunchContext {}

/// Does nothing: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn initializeDevicesAndFunctions() {}

/// Null: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn createContext() -> *mut c_void {
    ptr::null_mut()
}

/// Null: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn createStream() -> *mut c_void {
    ptr::null_mut()
}

/// Null: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn createEvent() -> *mut c_void {
    ptr::null_mut()
}

/// Does nothing, and returns 0.
#[unsafe(no_mangle)]
pub extern "C" fn registerEvent(_event: *mut c_void, _stream: *mut c_void) -> c_int {
    0
}

/// Does nothing, and returns 0.
#[unsafe(no_mangle)]
pub extern "C" fn destroyEvent(_event: *mut c_void) -> c_int {
    0
}

/// Does nothing, and returns 0.
#[unsafe(no_mangle)]
pub extern "C" fn setDevice(_device: c_int) -> c_int {
    0
}

/// 0: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn getDevice() -> c_int {
    0
}

/// Does nothing, and returns 0.
#[unsafe(no_mangle)]
pub extern "C" fn streamSynchronize(_stream: *mut c_void) -> c_int {
    0
}

/// Does nothing, and returns 0.
#[unsafe(no_mangle)]
pub extern "C" fn eventSynchronize(_event: *mut c_void) -> c_int {
    0
}

/// 0: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn getDeviceFreeMemory(_device: c_int) -> i64 {
    0
}

/// 0: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn getDeviceFreeMemoryDefault() -> i64 {
    0
}

/// 0: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn getDeviceTotalMemory(_device: c_int) -> i64 {
    0
}

/// 0: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn getDeviceMajor(_device: c_int) -> c_int {
    0
}

/// 0: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn getDeviceMinor(_device: c_int) -> c_int {
    0
}

/// "x86-compatible CPU" on every processor, as in libnd4j. The library owns the text.
#[unsafe(no_mangle)]
pub extern "C" fn getDeviceName(_device: c_int) -> *const c_char {
    c"x86-compatible CPU".as_ptr()
}

/// Null: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn getConstantSpace() -> *mut c_void {
    ptr::null_mut()
}

/// 0: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn getAvailableDevices() -> c_int {
    0
}

/// Does nothing: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn setGridLimit(_size: c_int) {}

/// Does nothing: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn enableP2P(_enable: bool) {}

/// Does nothing: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn checkP2P() {}

/// True: all memory is the host's.
#[unsafe(no_mangle)]
pub extern "C" fn isP2PAvailable() -> bool {
    true
}

/// A handle that is not null, and is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn defaultLaunchContext() -> *mut OpaqueLaunchContext {
    static CONTEXT: u8 = 0;
    ptr::from_ref(&CONTEXT).cast_mut().cast()
}

/// Null: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn lcScalarPointer(_context: *mut OpaqueLaunchContext) -> *mut c_void {
    ptr::null_mut()
}

/// Null: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn lcReductionPointer(_context: *mut OpaqueLaunchContext) -> *mut c_void {
    ptr::null_mut()
}

/// Null: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn lcAllocationPointer(_context: *mut OpaqueLaunchContext) -> *mut c_void {
    ptr::null_mut()
}

/// Null: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn lcExecutionStream(_context: *mut OpaqueLaunchContext) -> *mut c_void {
    ptr::null_mut()
}

/// Null: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn lcCopyStream(_context: *mut OpaqueLaunchContext) -> *mut c_void {
    ptr::null_mut()
}

/// Null: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn lcBlasHandle(_context: *mut OpaqueLaunchContext) -> *mut c_void {
    ptr::null_mut()
}

/// Null: there is no device.
#[unsafe(no_mangle)]
pub extern "C" fn lcSolverHandle(_context: *mut OpaqueLaunchContext) -> *mut c_void {
    ptr::null_mut()
}
