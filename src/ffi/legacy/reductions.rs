//! The reducing entry points.

use super::{Operand, invoke};
use crate::ffi::data_buffer::OpaqueDataBuffer;
use crate::ops::legacy::{self, Family};
use std::ffi::{c_int, c_void};
use std::ptr;

/// Reduces all of x into a float z of one element. extra_params has z's dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execReduceFloat(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    extra_params: *const c_void,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        invoke("execReduceFloat", Family::ReduceFloat, op, extra_params, |op| {
            legacy::reduce(op, &x.input()?, None, false, &z.output()?)
        });
    }
}

/// As execReduceFloat(), along `axes`. z needs an element for each result, in any shape;
/// if it has only one, all of x is reduced. The same goes for every reduction that takes axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execReduceFloat2(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    extra_params: *const c_void,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    axes: *mut OpaqueDataBuffer,
    axes_shape: *const i64,
    _axes_device_shape: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        let axes = Operand::new("axes", axes, axes_shape);
        invoke("execReduceFloat2", Family::ReduceFloat, op, extra_params, |op| {
            legacy::reduce(op, &x.input()?, Some(&axes.axes()?), false, &z.output()?)
        });
    }
}

/// Reduces all of x into a z of one element, accumulating in the wider of their dtypes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execReduceSame(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    extra_params: *const c_void,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        invoke("execReduceSame", Family::ReduceSame, op, extra_params, |op| {
            legacy::reduce(op, &x.input()?, None, false, &z.output()?)
        });
    }
}

/// As execReduceSame(), along `axes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execReduceSame2(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    extra_params: *const c_void,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    axes: *mut OpaqueDataBuffer,
    axes_shape: *const i64,
    _axes_device_shape: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        let axes = Operand::new("axes", axes, axes_shape);
        invoke("execReduceSame2", Family::ReduceSame, op, extra_params, |op| {
            legacy::reduce(op, &x.input()?, Some(&axes.axes()?), false, &z.output()?)
        });
    }
}

/// Reduces all of x into a bool z of one element.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execReduceBool(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    extra_params: *const c_void,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        invoke("execReduceBool", Family::ReduceBool, op, extra_params, |op| {
            legacy::reduce(op, &x.input()?, None, false, &z.output()?)
        });
    }
}

/// As execReduceBool(), along `axes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execReduceBool2(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    extra_params: *const c_void,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    axes: *mut OpaqueDataBuffer,
    axes_shape: *const i64,
    _axes_device_shape: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        let axes = Operand::new("axes", axes, axes_shape);
        invoke("execReduceBool2", Family::ReduceBool, op, extra_params, |op| {
            legacy::reduce(op, &x.input()?, Some(&axes.axes()?), false, &z.output()?)
        });
    }
}

/// Counts over all of x into an int64 or uint64 z of one element. extra_params has x's dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execReduceLong(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    extra_params: *const c_void,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        invoke("execReduceLong", Family::ReduceLong, op, extra_params, |op| {
            legacy::reduce(op, &x.input()?, None, false, &z.output()?)
        });
    }
}

/// As execReduceLong(), along `axes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execReduceLong2(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    extra_params: *const c_void,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    axes: *mut OpaqueDataBuffer,
    axes_shape: *const i64,
    _axes_device_shape: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        let axes = Operand::new("axes", axes, axes_shape);
        invoke("execReduceLong2", Family::ReduceLong, op, extra_params, |op| {
            legacy::reduce(op, &x.input()?, Some(&axes.axes()?), false, &z.output()?)
        });
    }
}

/// Finds a c-order position in all of x, for an int32 or int64 z of one element. extra_params has x's dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execIndexReduceScalar(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    extra_params: *const c_void,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        invoke("execIndexReduceScalar", Family::IndexReduce, op, extra_params, |op| {
            legacy::reduce(op, &x.input()?, None, false, &z.output()?)
        });
    }
}

/// As execIndexReduceScalar(), within each TAD along `axes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execIndexReduce(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    extra_params: *const c_void,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    axes: *mut OpaqueDataBuffer,
    axes_shape: *const i64,
    _axes_device_shape: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        let axes = Operand::new("axes", axes, axes_shape);
        invoke("execIndexReduce", Family::IndexReduce, op, extra_params, |op| {
            legacy::reduce(op, &x.input()?, Some(&axes.axes()?), false, &z.output()?)
        });
    }
}

/// The variance (op 0) or standard deviation (op 1) of all of x, into a float z of one element.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execSummaryStatsScalar(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    _extra_params: *const c_void,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    bias_corrected: bool,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        invoke("execSummaryStatsScalar", Family::SummaryStats, op, ptr::null(), |op| {
            legacy::reduce(op, &x.input()?, None, bias_corrected, &z.output()?)
        });
    }
}

/// The same as execSummaryStatsScalar().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execSummaryStats(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    _extra_params: *const c_void,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    bias_corrected: bool,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        invoke("execSummaryStats", Family::SummaryStats, op, ptr::null(), |op| {
            legacy::reduce(op, &x.input()?, None, bias_corrected, &z.output()?)
        });
    }
}

/// As execSummaryStatsScalar(), along `axes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execSummaryStatsTad(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    _extra_params: *const c_void,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    axes: *mut OpaqueDataBuffer,
    axes_shape: *const i64,
    _axes_device_shape: *const i64,
    bias_corrected: bool,
    _x_tad_shape: *const i64,
    _x_tad_offsets: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        let axes = Operand::new("axes", axes, axes_shape);
        invoke("execSummaryStatsTad", Family::SummaryStats, op, ptr::null(), |op| {
            legacy::reduce(op, &x.input()?, Some(&axes.axes()?), bias_corrected, &z.output()?)
        });
    }
}

/// Reduces x and y, paired by c-order position, into a float z of one element. extra_params has z's dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execReduce3Scalar(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    extra_params: *const c_void,
    y: *mut OpaqueDataBuffer,
    y_shape: *const i64,
    _y_device_shape: *const i64,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let y = Operand::new("y", y, y_shape);
        let z = Operand::new("z", z, z_shape);
        invoke("execReduce3Scalar", Family::Reduce3, op, extra_params, |op| {
            legacy::reduce_pairs(op, &x.input()?, &y.input()?, None, &z.output()?)
        });
    }
}

/// The same as execReduce3Scalar().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execReduce3(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    extra_params: *const c_void,
    y: *mut OpaqueDataBuffer,
    y_shape: *const i64,
    _y_device_shape: *const i64,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let y = Operand::new("y", y, y_shape);
        let z = Operand::new("z", z, z_shape);
        invoke("execReduce3", Family::Reduce3, op, extra_params, |op| {
            legacy::reduce_pairs(op, &x.input()?, &y.input()?, None, &z.output()?)
        });
    }
}

/// As execReduce3Scalar(), for each pair of TADs along `axes`.
/// If the lengths differ, the shorter array meets each TAD of the longer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execReduce3Tad(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    extra_params: *const c_void,
    y: *mut OpaqueDataBuffer,
    y_shape: *const i64,
    _y_device_shape: *const i64,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    axes: *mut OpaqueDataBuffer,
    axes_shape: *const i64,
    _axes_device_shape: *const i64,
    _x_tad_shape: *const i64,
    _x_tad_offsets: *const i64,
    _y_tad_shape: *const i64,
    _y_tad_offsets: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let y = Operand::new("y", y, y_shape);
        let z = Operand::new("z", z, z_shape);
        let axes = Operand::new("axes", axes, axes_shape);
        invoke("execReduce3Tad", Family::Reduce3, op, extra_params, |op| {
            legacy::reduce_pairs(op, &x.input()?, &y.input()?, Some(&axes.axes()?), &z.output()?)
        });
    }
}

/// As execReduce3Scalar(), for every TAD of x with every TAD of y; y's vary fastest in z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execReduce3All(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    extra_params: *const c_void,
    y: *mut OpaqueDataBuffer,
    y_shape: *const i64,
    _y_device_shape: *const i64,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    axes: *mut OpaqueDataBuffer,
    axes_shape: *const i64,
    _axes_device_shape: *const i64,
    _x_tad_shape: *const i64,
    _x_tad_offsets: *const i64,
    _y_tad_shape: *const i64,
    _y_tad_offsets: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let y = Operand::new("y", y, y_shape);
        let z = Operand::new("z", z, z_shape);
        let axes = Operand::new("axes", axes, axes_shape);
        invoke("execReduce3All", Family::Reduce3, op, extra_params, |op| {
            legacy::all_pairs(op, &x.input()?, &y.input()?, &axes.axes()?, &z.output()?)
        });
    }
}
