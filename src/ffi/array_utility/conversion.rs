//! Converting raw vectors between dtypes, and to and from the threshold form.

use crate::array::{DType, overlap};
use crate::engine;
use crate::error::Result;
use crate::ffi::error::guard_op;
use crate::ffi::raw;
use crate::ops::utilities::threshold::{self, HEADER_WORDS, Header};
use std::ffi::{c_int, c_void};

enum Form {
    Dense(DType),
    Threshold,
}

impl Form {
    fn from_code(name: &str, code: c_int) -> Result<Self> {
        const DENSE: [DType; 7] = [DType::I8, DType::U8, DType::F16, DType::I16, DType::U16, DType::F32, DType::F64];
        match code {
            1..=7 => Ok(Self::Dense(DENSE[code as usize - 1])),
            8 => Ok(Self::Threshold),
            _ => bail!("the type code of {name} is {code}; it must be from 1 to 8"),
        }
    }
}

unsafe fn read_header(name: &str, form: *const c_void) -> Result<Header> {
    // SAFETY: a threshold form starts with its header.
    Header::parse(&engine::to_vec(&unsafe { raw::input(name, form, &raw::dense(DType::I32, &[HEADER_WORDS])?) }?)?)
}

unsafe fn encode(x: *mut c_void, dtype: DType, length: i64, z: *mut c_void) -> Result {
    threshold::check_dtype(dtype)?;
    // SAFETY: the exports' contract.
    unsafe {
        let (x, header) = (raw::output("x", x, &raw::vector(dtype, "the length", length)?)?, read_header("z", z)?);
        let z = raw::output("z", z, &raw::dense(DType::I32, &[HEADER_WORDS + header.entries])?)?;
        ensure!(!overlap::may_overlap(x.as_input(), z.as_input()), "x and z overlap; each needs memory of its own");
        threshold::encode(&x, &header, &z)
    }
}

unsafe fn decode(x: *const c_void, dtype: DType, length: i64, z: *mut c_void) -> Result {
    threshold::check_dtype(dtype)?;
    // SAFETY: the exports' contract.
    unsafe {
        let (z, header) = (raw::output("z", z, &raw::vector(dtype, "the length", length)?)?, read_header("x", x)?);
        let words = engine::to_vec(&raw::input("x", x, &raw::dense(DType::I32, &[HEADER_WORDS + header.entries])?)?)?;
        threshold::decode(&header, &words[HEADER_WORDS..], z.as_input(), &z)
    }
}

/// Converts `length` consecutive elements. The type codes are this function's own: 1 int8, 2 uint8, 3 float16,
/// 4 int16, 5 uint16, 6 float32, 7 float64, and 8 for the threshold form of a float vector.
///
/// That form is int32 words: a count, the length, the bits of a float step, a spare word, and then as many entries
/// as counted. To encode, set the count and the step in z. The first elements whose magnitude reaches the step are
/// listed as their index plus one, with their sign, and x loses that step from each; unused entries are 0.
/// Decoding adds the signed steps onto z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn convertTypes(
    _extra_pointers: *mut *mut c_void,
    x_type: c_int,
    x: *mut c_void,
    length: i64,
    z_type: c_int,
    z: *mut c_void,
) {
    // SAFETY: the exports' contract.
    guard_op("convertTypes", || unsafe {
        match (Form::from_code("x", x_type)?, Form::from_code("z", z_type)?) {
            (Form::Dense(from), Form::Dense(to)) => {
                let (from, to) = (raw::vector(from, "the length", length)?, raw::vector(to, "the length", length)?);
                engine::copy(&raw::input("x", x, &from)?, &raw::output("z", z, &to)?)
            }
            (Form::Dense(dtype), Form::Threshold) => encode(x, dtype, length, z),
            (Form::Threshold, Form::Dense(dtype)) => decode(x, dtype, length, z),
            (Form::Threshold, Form::Threshold) => bail!("both type codes are 8; one must be that of a float type"),
        }
    });
}

/// How many of the first `length` elements of a gapless float array have a magnitude of at least `step`; 0 on error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn estimateThreshold(
    _extra_pointers: *mut *mut c_void,
    x: *const c_void,
    x_shape: *const i64,
    length: c_int,
    step: f32,
) -> c_int {
    guard_op("estimateThreshold", || {
        // SAFETY: the exports' contract.
        let x = unsafe { raw::input("x", x, &raw::leading(&raw::described("x", x_shape)?, length.into())?) }?;
        Ok(threshold::estimate(&x, step)? as c_int)
    })
}
