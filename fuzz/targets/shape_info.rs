//! Any shape infos, over buffers of known length: a call is refused, or stays inside them.

#![no_main]

use ndops_fuzz::{DTYPES, Input, MAX_ELEMENTS, Owned, abi::*};
use std::ptr::{null, null_mut};

const BUFFER_LEN: usize = 500;

struct Described {
    words: Vec<i64>,
    buffer: Owned,
    _memory: Vec<u8>,
}

/// `None` if a stride of 0 could make it valid and yet long.
fn described(input: &mut Input) -> Option<Described> {
    let (code, bits, size) = DTYPES[input.below(DTYPES.len())];
    let axes = input.list(35, |input| (input.integer(), input.integer()));
    let (dims, strides): (Vec<_>, Vec<_>) = axes.into_iter().unzip();
    let len = dims.iter().fold(1u64, |len, &dim| len.saturating_mul(dim as u64));
    if (MAX_ELEMENTS..=1 << 56).contains(&len) {
        return None;
    }
    let trailer = [bits ^ input.integer(), input.integer(), input.integer()];
    let words = [&[dims.len() as i64], &dims[..], &strides, &trailer].concat();
    let mut memory = vec![1; BUFFER_LEN * size];
    let buffer = unsafe { dbCreateExternalDataBuffer(BUFFER_LEN as i64, code, memory.as_mut_ptr(), null_mut()) };
    Some(Described { words, buffer: Owned::new(buffer, deleteDataBuffer)?, _memory: memory })
}

unsafe fn call(input: &mut Input) -> Option<()> {
    let (op, mut axes) = (input.integer() as i32, input.list(6, |input| input.integer() as i32));
    let operands = [described(input)?, described(input)?, described(input)?];
    // One buffer may stand for several operands, which then overlap.
    let [x, y, z] = [0, 1, 2].map(|index| operands[(index + input.below(3)) % 3].buffer.0);
    let [x_shape, y_shape, z_shape] = operands.each_ref().map(|operand| operand.words.as_ptr());
    let axes_shape = [1, axes.len() as i64, 1, 1 << 17, 1, b'c'.into()];
    unsafe {
        Owned::new(tadOnlyShapeInfo(x_shape, axes.as_ptr(), axes.len() as i32), deleteTadPack);
        execPairwiseTransform(null_mut(), op, x, x_shape, null(), y, y_shape, null(), z, z_shape, null(), null_mut());
        let axes = dbCreateExternalDataBuffer(axes.len() as i64, 9, axes.as_mut_ptr().cast(), null_mut());
        let axes = Owned::new(axes, deleteDataBuffer)?;
        execReduceSame2(
            null_mut(),
            op,
            x,
            x_shape,
            null(),
            null_mut(),
            z,
            z_shape,
            null(),
            axes.0,
            axes_shape.as_ptr(),
            null(),
        );
    }
    Some(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    unsafe { call(&mut Input(bytes)) };
});
