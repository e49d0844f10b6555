//! The functions over a list of raw arrays.

use crate::array::{ArrayType, DTypes, Dims, Order, ViewMut};
use crate::engine;
use crate::error::Result;
use crate::ffi::error::{guard, guard_op};
use crate::ffi::raw;
use crate::ops::utilities;
use std::ffi::{c_int, c_void};

/// Joins `count` arrays of z's dtype along an axis, as the concat op does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn specialConcat(
    _extra_pointers: *mut *mut c_void,
    axis: c_int,
    count: c_int,
    data: *mut *mut c_void,
    shapes: *mut *mut c_void,
    z: *mut c_void,
    z_shape: *const i64,
    _tad_shapes: *mut *mut c_void,
    _tad_offsets: *mut *mut c_void,
) {
    // SAFETY: the exports' contract.
    guard("specialConcat", || unsafe {
        let (data, shapes) =
            (raw::pointers(data, count, "the arrays")?, raw::pointers(shapes, count, "the shape infos")?);
        let parts = raw::each(data, |index, data| {
            let name = format_args!("input {index}");
            raw::input(name, data, &raw::described(name, shapes[index].cast())?)
        })?;
        utilities::concat(&parts, axis.into(), raw::output("z", z, &raw::described("z", z_shape)?)?)
    });
}

/// Calls `write` with the first `len` elements of `z`, in the order in which `x` stores its own.
fn write_like(x: &ArrayType, len: usize, z: &ViewMut, write: impl FnOnce(&ViewMut) -> Result) -> Result {
    DTypes::VALUES.check("z", z.dtype)?;
    ensure!(len <= z.len(), "the length is {len}; z of shape {:?} has only {}", z.dims(), z.len());
    let mut axes: Dims = (0..z.rank()).collect();
    if x.even_stride(Order::C) != Some(1) {
        axes.reverse();
    }
    engine::write_as(&z.permute(&axes), &[z.len()], |z| write(&z.narrow(0, 0..len)))
}

/// Replaces the first `length` elements of `count` gapless arrays, which share x_shape, by their mean. The mean
/// goes to z too, unless that is null. An array may be listed twice, or be z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn average(
    _extra_pointers: *mut *mut c_void,
    x: *mut *mut c_void,
    x_shape: *const i64,
    _x_device: *mut *mut c_void,
    _x_device_shape: *const i64,
    z: *mut c_void,
    z_shape: *const i64,
    _z_device: *mut c_void,
    _z_device_shape: *const i64,
    count: c_int,
    length: i64,
    _propagate: bool,
) {
    // SAFETY: the exports' contract.
    guard_op("average", || unsafe {
        let model = raw::described("x", x_shape)?;
        let (ty, x) = (raw::leading(&model, length)?, raw::pointers(x, count, "the arrays")?);
        let x = raw::each(x, |index, data| raw::output(format_args!("array {index}"), data, &ty))?;
        if z.is_null() {
            return utilities::average(&x, None);
        }
        let z = raw::output("z", z, &raw::described("z", z_shape)?)?;
        write_like(&model, ty.len(), &z, |z| utilities::average(&x, Some(z)))
    });
}

/// Adds the first `length` elements of `count` gapless arrays, which share x_shape, onto z's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn accumulate(
    _extra_pointers: *mut *mut c_void,
    x: *mut *mut c_void,
    x_shape: *const i64,
    _x_device: *mut *mut c_void,
    _x_device_shape: *const i64,
    z: *mut c_void,
    z_shape: *const i64,
    _z_device: *mut c_void,
    _z_device_shape: *const i64,
    count: c_int,
    length: i64,
) {
    // SAFETY: the exports' contract.
    guard_op("accumulate", || unsafe {
        let model = raw::described("x", x_shape)?;
        let (ty, x) = (raw::leading(&model, length)?, raw::pointers(x, count, "the arrays")?);
        let x = raw::each(x, |index, data| raw::input(format_args!("array {index}"), data, &ty))?;
        let z = raw::output("z", z, &raw::described("z", z_shape)?)?;
        write_like(&model, ty.len(), &z, |z| utilities::accumulate(&x, z))
    });
}
