//! The elementwise entry points.

use super::{Operand, invoke};
use crate::error::Result;
use crate::ffi::data_buffer::OpaqueDataBuffer;
use crate::ops::legacy::{self, Family, Invocation};
use std::ffi::{c_int, c_void};
use std::ptr;

// Each of these tries the operands as plain runs of memory first, and decodes their layouts only if it must.

fn transform(op: &Invocation, x: &Operand, z: &Operand) -> Result {
    let flat = || op.map_flat([x.flat()?], z.flat_output()?);
    flat().unwrap_or_else(|| legacy::transform(op, &x.input()?, &z.output()?))
}

fn pairwise(op: &Invocation, x: &Operand, y: &Operand, z: &Operand) -> Result {
    let flat = || op.map_flat([x.flat()?, y.flat()?], z.flat_output()?);
    flat().unwrap_or_else(|| legacy::pairwise(op, &x.input()?, &y.input()?, &z.output()?))
}

fn with_scalar(op: &Invocation, x: &Operand, y: &Operand, z: &Operand) -> Result {
    let flat = || op.map_flat([x.flat()?, y.flat().filter(|y| y.len() == 1)?], z.flat_output()?);
    flat().unwrap_or_else(|| legacy::scalar(op, &x.input()?, &y.input()?, &z.output()?))
}

/// z = op(x), for any x and a float z, which need only be as long as x. extra_params has z's dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execTransformFloat(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    extra_params: *const c_void,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        invoke("execTransformFloat", Family::TransformFloat, op, extra_params, |op| transform(op, &x, &z));
    }
}

/// z = op(x), computed in x's dtype. extra_params has x's dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execTransformSame(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    extra_params: *const c_void,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        invoke("execTransformSame", Family::TransformSame, op, extra_params, |op| transform(op, &x, &z));
    }
}

/// z = op(x), for a float x. extra_params has x's dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execTransformStrict(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    extra_params: *const c_void,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        invoke("execTransformStrict", Family::TransformStrict, op, extra_params, |op| transform(op, &x, &z));
    }
}

/// z = op(x), for a bool z. extra_params has x's dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execTransformBool(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    extra_params: *const c_void,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        invoke("execTransformBool", Family::TransformBool, op, extra_params, |op| transform(op, &x, &z));
    }
}

/// Op 0 copies x to z by c-order position, converting between any numeric or bool dtypes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execTransformAny(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    _extra_params: *const c_void,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        invoke("execTransformAny", Family::TransformAny, op, ptr::null(), |op| transform(op, &x, &z));
    }
}

/// z = op(x, y), pairing elements by c-order position, so only the lengths must agree.
/// A y of one element is repeated. extra_params has z's dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execPairwiseTransform(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    y: *mut OpaqueDataBuffer,
    y_shape: *const i64,
    _y_device_shape: *const i64,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    extra_params: *const c_void,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let y = Operand::new("y", y, y_shape);
        let z = Operand::new("z", z, z_shape);
        invoke("execPairwiseTransform", Family::Pairwise, op, extra_params, |op| pairwise(op, &x, &y, &z));
    }
}

/// As execPairwiseTransform(), for a bool z. y and extra_params have x's dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execPairwiseTransformBool(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    y: *mut OpaqueDataBuffer,
    y_shape: *const i64,
    _y_device_shape: *const i64,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    extra_params: *const c_void,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let y = Operand::new("y", y, y_shape);
        let z = Operand::new("z", z, z_shape);
        invoke("execPairwiseTransformBool", Family::PairwiseBool, op, extra_params, |op| pairwise(op, &x, &y, &z));
    }
}

/// z = op(x, scalar). All three, and extra_params, have one dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execScalar(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    scalar: *mut OpaqueDataBuffer,
    scalar_shape: *const i64,
    _scalar_device_shape: *const i64,
    extra_params: *const c_void,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        let scalar = Operand::new("scalar", scalar, scalar_shape);
        invoke("execScalar", Family::Scalar, op, extra_params, |op| with_scalar(op, &x, &scalar, &z));
    }
}

/// As execScalar(), for a bool z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execScalarBool(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    scalar: *mut OpaqueDataBuffer,
    scalar_shape: *const i64,
    _scalar_device_shape: *const i64,
    extra_params: *const c_void,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        let scalar = Operand::new("scalar", scalar, scalar_shape);
        invoke("execScalarBool", Family::ScalarBool, op, extra_params, |op| with_scalar(op, &x, &scalar, &z));
    }
}

/// As execScalar(), with a scalar for each TAD of x along `axes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execScalarTad(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    scalars: *mut OpaqueDataBuffer,
    scalars_shape: *const i64,
    _scalars_device_shape: *const i64,
    extra_params: *const c_void,
    axes: *mut OpaqueDataBuffer,
    axes_shape: *const i64,
    _axes_device_shape: *const i64,
    _x_tad_shape: *const i64,
    _x_tad_offsets: *const i64,
    _z_tad_shape: *const i64,
    _z_tad_offsets: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        let scalars = Operand::new("scalars", scalars, scalars_shape);
        let axes = Operand::new("axes", axes, axes_shape);
        invoke("execScalarTad", Family::Scalar, op, extra_params, |op| {
            legacy::scalar_per_tad(op, &x.input()?, &scalars.input()?, &axes.axes()?, &z.output()?)
        });
    }
}

/// As execScalarTad(), for a bool z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execScalarBoolTad(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    scalars: *mut OpaqueDataBuffer,
    scalars_shape: *const i64,
    _scalars_device_shape: *const i64,
    extra_params: *const c_void,
    axes: *mut OpaqueDataBuffer,
    axes_shape: *const i64,
    _axes_device_shape: *const i64,
    _x_tad_shape: *const i64,
    _x_tad_offsets: *const i64,
    _z_tad_shape: *const i64,
    _z_tad_offsets: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let z = Operand::new("z", z, z_shape);
        let scalars = Operand::new("scalars", scalars, scalars_shape);
        let axes = Operand::new("axes", axes, axes_shape);
        invoke("execScalarBoolTad", Family::ScalarBool, op, extra_params, |op| {
            legacy::scalar_per_tad(op, &x.input()?, &scalars.input()?, &axes.axes()?, &z.output()?)
        });
    }
}

/// Combines each TAD of x along `axes` with y, which has a TAD's length: axes {1} adds a row to a matrix.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execBroadcast(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    y: *mut OpaqueDataBuffer,
    y_shape: *const i64,
    _y_device_shape: *const i64,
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
        let y = Operand::new("y", y, y_shape);
        let z = Operand::new("z", z, z_shape);
        let axes = Operand::new("axes", axes, axes_shape);
        invoke("execBroadcast", Family::Broadcast, op, ptr::null(), |op| {
            legacy::broadcast(op, &x.input()?, &y.input()?, &axes.axes()?, &z.output()?)
        });
    }
}

/// As execBroadcast(), for a bool z. extra_params has x's dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execBroadcastBool(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    x: *mut OpaqueDataBuffer,
    x_shape: *const i64,
    _x_device_shape: *const i64,
    y: *mut OpaqueDataBuffer,
    y_shape: *const i64,
    _y_device_shape: *const i64,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    extra_params: *const c_void,
    axes: *mut OpaqueDataBuffer,
    axes_shape: *const i64,
    _axes_device_shape: *const i64,
) {
    // SAFETY: the exports' contract.
    unsafe {
        let x = Operand::new("x", x, x_shape);
        let y = Operand::new("y", y, y_shape);
        let z = Operand::new("z", z, z_shape);
        let axes = Operand::new("axes", axes, axes_shape);
        invoke("execBroadcastBool", Family::BroadcastBool, op, extra_params, |op| {
            legacy::broadcast(op, &x.input()?, &y.input()?, &axes.axes()?, &z.output()?)
        });
    }
}
