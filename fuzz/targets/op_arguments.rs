//! Any custom op, with any arguments and inputs: its shapes are inferred, and then it runs.

#![no_main]

use ndops_fuzz::{Input, Operand, Owned, abi::*};
use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::LazyLock;

static HASHES: LazyLock<Vec<i64>> = LazyLock::new(|| {
    let listing = unsafe { CStr::from_ptr(getAllCustomOps()) }.to_str().unwrap();
    listing.split_terminator(';').map(|entry| entry.split(':').nth(1).unwrap().parse().unwrap()).collect()
});

unsafe fn call(input: &mut Input) -> Option<()> {
    let hash = HASHES[usize::from(u16::from_le_bytes(input.bytes())) % HASHES.len()];
    let t = input.list(16, |input| f64::from_le_bytes(input.bytes()));
    let i = input.list(32, Input::integer);
    let b = input.list(16, |input| input.below(2) == 1);
    let d = input.list(4, |input| input.integer() as i32);
    let mut inputs = input.list(20, Input::operand).into_iter().collect::<Option<Vec<_>>>()?;
    let data = Vec::from_iter(inputs.iter_mut().map(|operand| operand.memory.as_mut_ptr()));
    let shapes = Vec::from_iter(inputs.iter().map(|operand| operand.shape_info.as_ptr()));
    let [count, t_count, i_count, b_count, d_count] =
        [data.len(), t.len(), i.len(), b.len(), d.len()].map(|len| len as i32);
    let (t, i, b, d) = (t.as_ptr(), i.as_ptr(), b.as_ptr(), d.as_ptr());

    unsafe {
        let inferred = calculateOutputShapes2(
            null_mut(),
            hash,
            data.as_ptr(),
            shapes.as_ptr(),
            count,
            t,
            t_count,
            i,
            i_count,
            b,
            b_count,
            d,
            d_count,
        );
        let inferred = Owned::new(inferred, deleteShapeList)?;
        let outputs = (0..getShapeListSize(inferred.0)).take(64).map(|index| {
            let words = getShape(inferred.0, index);
            Operand::zeros(std::slice::from_raw_parts(words, 2 * *words as usize + 4).to_vec())
        });
        let mut outputs = outputs.collect::<Option<Vec<_>>>()?;

        let context = Owned::new(createGraphContext(0), deleteGraphContext)?;
        for (index, (data, shape)) in (0..).zip(data.into_iter().zip(shapes)) {
            setGraphContextInputArray(context.0, index, data, shape, null_mut(), null_mut());
        }
        for (index, Operand { memory, shape_info }) in (0..).zip(&mut outputs) {
            setGraphContextOutputArray(
                context.0,
                index,
                memory.as_mut_ptr(),
                shape_info.as_ptr(),
                null_mut(),
                null_mut(),
            );
        }
        setGraphContextTArguments(context.0, t, t_count);
        setGraphContextIArguments(context.0, i, i_count);
        setGraphContextBArguments(context.0, b, b_count);
        setGraphContextDArguments(context.0, d, d_count);
        execCustomOp2(null_mut(), hash, context.0);
    }
    Some(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    unsafe { call(&mut Input(bytes)) };
});
