//! Random generators. ND4J also copies one's state into and out of every context.

use super::error::guard;
use super::pointers::{borrow, borrow_mut, delete, into_handle};
use crate::kernels::random::Generator;
use std::ffi::{c_int, c_void};

/// A random generator: two words, the root and the node, which fix a stream of draws. Calls that run at the same
/// time must not advance or seed one generator.
pub struct OpaqueRandomGenerator(pub(super) Generator);

impl OpaqueRandomGenerator {
    pub(super) fn new(root: i64, node: i64) -> Self {
        Self(Generator::new(root as u64, node as u64))
    }
}

unsafe fn read<T: Default>(
    function: &str,
    handle: *const OpaqueRandomGenerator,
    get: impl FnOnce(Generator) -> T,
) -> T {
    // SAFETY: the exports' contract.
    guard(function, || Ok(get(unsafe { borrow(handle, "the generator") }?.0)))
}

unsafe fn next<T: Default>(function: &str, handle: *mut OpaqueRandomGenerator, draw: fn(Generator, i64) -> T) -> T {
    guard(function, || {
        // SAFETY: the exports' contract.
        let generator = &mut unsafe { borrow_mut(handle, "the generator") }?.0;
        let value = draw(*generator, 1);
        generator.advance(0xDEAD_BEEF);
        Ok(value)
    })
}

unsafe fn seed(function: &str, handle: *mut OpaqueRandomGenerator, root: i64, node: i64) {
    guard(function, || {
        // SAFETY: the exports' contract.
        *unsafe { borrow_mut(handle, "the generator") }? = OpaqueRandomGenerator::new(root, node);
        Ok(())
    });
}

fn float(generator: Generator, position: i64) -> f32 {
    generator.uniform(position as u32)
}

fn double(generator: Generator, position: i64) -> f64 {
    float(generator, position).into()
}

fn int(generator: Generator, position: i64) -> c_int {
    let bits = generator.bits(position as u32);
    bits.try_into().unwrap_or((bits % c_int::MAX as u32) as c_int)
}

fn long(generator: Generator, position: i64) -> i64 {
    let bits = generator.wide_bits(position as u64);
    bits.try_into().unwrap_or((bits % i64::MAX as u64) as i64)
}

/// A new generator; null on error. A zero root is replaced by the time, and a zero node by a fixed value. Free it
/// with deleteRandomGenerator().
#[unsafe(no_mangle)]
pub extern "C" fn createRandomGenerator(root: i64, node: i64) -> *mut OpaqueRandomGenerator {
    guard("createRandomGenerator", || Ok(into_handle(OpaqueRandomGenerator::new(root, node))))
}

/// Frees a generator, which must not be a context's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deleteRandomGenerator(generator: *mut OpaqueRandomGenerator) {
    // SAFETY: the exports' contract.
    unsafe { delete(generator) }
}

/// The first word of the state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getRandomGeneratorRootState(generator: *mut OpaqueRandomGenerator) -> i64 {
    // SAFETY: the exports' contract.
    unsafe { read("getRandomGeneratorRootState", generator, |generator| generator.root as i64) }
}

/// The second word of the state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getRandomGeneratorNodeState(generator: *mut OpaqueRandomGenerator) -> i64 {
    // SAFETY: the exports' contract.
    unsafe { read("getRandomGeneratorNodeState", generator, |generator| generator.node as i64) }
}

/// Sets the state. A zero root is replaced by the time, and a zero node by a fixed value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setRandomGeneratorStates(generator: *mut OpaqueRandomGenerator, root: i64, node: i64) {
    // SAFETY: the exports' contract.
    unsafe { seed("setRandomGeneratorStates", generator, root, node) }
}

/// The draw at a position of the stream, in [0, 1). The state is unchanged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getRandomGeneratorRelativeFloat(generator: *mut OpaqueRandomGenerator, position: i64) -> f32 {
    // SAFETY: the exports' contract.
    unsafe { read("getRandomGeneratorRelativeFloat", generator, |generator| float(generator, position)) }
}

/// The draw at a position of the stream, in [0, 1), with the 23 random bits of the float. The state is unchanged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getRandomGeneratorRelativeDouble(generator: *mut OpaqueRandomGenerator, position: i64) -> f64 {
    // SAFETY: the exports' contract.
    unsafe { read("getRandomGeneratorRelativeDouble", generator, |generator| double(generator, position)) }
}

/// The draw at a position of the stream, from 0 to INT_MAX. The state is unchanged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getRandomGeneratorRelativeInt(generator: *mut OpaqueRandomGenerator, position: i64) -> c_int {
    // SAFETY: the exports' contract.
    unsafe { read("getRandomGeneratorRelativeInt", generator, |generator| int(generator, position)) }
}

/// The draw at a position of the stream, from 0 to INT64_MAX. The state is unchanged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getRandomGeneratorRelativeLong(generator: *mut OpaqueRandomGenerator, position: i64) -> i64 {
    // SAFETY: the exports' contract.
    unsafe { read("getRandomGeneratorRelativeLong", generator, |generator| long(generator, position)) }
}

/// getRandomGeneratorRelativeFloat() at position 1, after which the generator advances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getRandomGeneratorNextFloat(generator: *mut OpaqueRandomGenerator) -> f32 {
    // SAFETY: the exports' contract.
    unsafe { next("getRandomGeneratorNextFloat", generator, float) }
}

/// getRandomGeneratorRelativeDouble() at position 1, after which the generator advances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getRandomGeneratorNextDouble(generator: *mut OpaqueRandomGenerator) -> f64 {
    // SAFETY: the exports' contract.
    unsafe { next("getRandomGeneratorNextDouble", generator, double) }
}

/// getRandomGeneratorRelativeInt() at position 1, after which the generator advances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getRandomGeneratorNextInt(generator: *mut OpaqueRandomGenerator) -> c_int {
    // SAFETY: the exports' contract.
    unsafe { next("getRandomGeneratorNextInt", generator, int) }
}

/// getRandomGeneratorRelativeLong() at position 1, after which the generator advances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn getRandomGeneratorNextLong(generator: *mut OpaqueRandomGenerator) -> i64 {
    // SAFETY: the exports' contract.
    unsafe { next("getRandomGeneratorNextLong", generator, long) }
}

/// The same as createRandomGenerator(seed, seed). Free it with destroyRandom().
#[unsafe(no_mangle)]
pub extern "C" fn initRandom(
    _extra_pointers: *mut *mut c_void,
    seed: i64,
    _buffer_size: i64,
    _buffer: *mut c_void,
) -> *mut c_void {
    createRandomGenerator(seed, seed).cast()
}

/// The same as setRandomGeneratorStates(generator, root, 0).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn refreshBuffer(_extra_pointers: *mut *mut c_void, root: i64, generator: *mut c_void) {
    // SAFETY: the exports' contract.
    unsafe { seed("refreshBuffer", generator.cast(), root, 0) }
}

/// The same as setRandomGeneratorStates(generator, root, 0).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reSeedBuffer(_extra_pointers: *mut *mut c_void, root: i64, generator: *mut c_void) {
    // SAFETY: the exports' contract.
    unsafe { seed("reSeedBuffer", generator.cast(), root, 0) }
}

/// The same as deleteRandomGenerator().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn destroyRandom(generator: *mut c_void) {
    // SAFETY: the exports' contract.
    unsafe { deleteRandomGenerator(generator.cast()) }
}
