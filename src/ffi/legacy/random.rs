//! The entry points of the random ops.

use super::{Operand, reader};
use crate::ffi::data_buffer::OpaqueDataBuffer;
use crate::ffi::error::guard_op;
use crate::ffi::pointers::borrow_mut;
use crate::ffi::random::OpaqueRandomGenerator;
use crate::ops::random::{self, Call};
use smallvec::SmallVec;
use std::ffi::{c_int, c_void};

unsafe fn invoke(
    function: &str,
    number: c_int,
    state: *mut c_void,
    inputs: &[Operand],
    z: &Operand,
    extra_params: *const c_void,
) {
    guard_op(function, || {
        let row = random::find(number)?;
        let run = || {
            // SAFETY: the exports' contract.
            let (OpaqueRandomGenerator(generator), extras) =
                unsafe { (borrow_mut(state.cast(), "the generator")?, reader(extra_params)) };
            let inputs: SmallVec<[_; 2]> = inputs.iter().map(Operand::input).collect::<Result<_, _>>()?;
            let z = z.output()?;
            row.run(&Call { generator: *generator, inputs: &inputs, z: &z, extras: &extras })
                .map(|()| generator.advance(z.len() as u64))
        };
        run().map_err(|error| error.within(row.name))
    });
}

/// Fills a float z from `generator`, an OpaqueRandomGenerator, which then advances unless the call is refused.
/// Elements take draws in memory order if all the arrays are gapless and alike, and otherwise in c order.
/// extra_params has z's dtype. The ops, with their parameters:
///
///   0 uniform (low, high)
///   4 linspace (start, end, step or 0)
///   7 Bernoulli (chance)
///   13, 14 exponential (rate)
///   15 Poisson (mean)
///   16 gamma (shape, rate)
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execRandom(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    generator: *mut c_void,
    z: *mut OpaqueDataBuffer,
    z_shape: *const i64,
    _z_device_shape: *const i64,
    extra_params: *const c_void,
) {
    // SAFETY: the exports' contract.
    unsafe { invoke("execRandom", op, generator, &[], &Operand::new("z", z, z_shape), extra_params) }
}

/// As execRandom(), with an input as long as z:
///
///   1 dropout, 2 inverted dropout (chance of keeping)
///   7 Bernoulli, with the chances in x
///   12 alpha dropout (chance of keeping, scale, shift, dropped value)
///   13 max(x, 0) / rate, 14 the exponential quantile of x (rate)
///   15 Poisson (mean), 16 gamma (shape, rate): the distribution function at x
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execRandom2(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    generator: *mut c_void,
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
        invoke("execRandom2", op, generator, &[x], &Operand::new("z", z, z_shape), extra_params);
    }
}

/// As execRandom(), with two inputs. Pass z for an input that the op does not need.
///
///   3 y or x at each position (chance of y)
///   5 values from x, with the chances in y
///   6 normal, 10 log-normal, 11 truncated normal (mean, deviation); y may give each element's mean
///   8, 9 binomial (trials, chance); y may give the chance of each trial for 8, of each element for 9
#[unsafe(no_mangle)]
pub unsafe extern "C" fn execRandom3(
    _extra_pointers: *mut *mut c_void,
    op: c_int,
    generator: *mut c_void,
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
        let inputs = [Operand::new("x", x, x_shape), Operand::new("y", y, y_shape)];
        invoke("execRandom3", op, generator, &inputs, &Operand::new("z", z, z_shape), extra_params);
    }
}
