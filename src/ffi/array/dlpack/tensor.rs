//! The structures of DLPack 1.0, and their dtypes. The header leaves defining them to `dlpack.h`.

use crate::array::{DType, DTypes};
use crate::error::Result;
use std::ffi::c_void;

pub const MAJOR_VERSION: u32 = 1;
pub const READ_ONLY: u64 = 1;
pub const CPU: i32 = 1;
/// The CPU's own memory, and that which CUDA or ROCm has pinned.
pub const HOST_DEVICES: [i32; 3] = [CPU, 3, 11];

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct DataType {
    code: u8,
    bits: u8,
    lanes: u16,
}

#[repr(C)]
pub struct Tensor {
    pub data: *mut c_void,
    pub device_type: i32,
    pub device_id: i32,
    pub rank: i32,
    pub dtype: DataType,
    pub dims: *const i64,
    pub strides: *const i64,
    pub byte_offset: u64,
}

#[repr(C)]
pub struct ManagedTensor {
    pub tensor: Tensor,
    pub manager: *mut c_void,
    pub deleter: Option<unsafe extern "C" fn(*mut Self)>,
}

#[repr(C)]
pub struct ManagedTensorVersioned {
    pub major: u32,
    pub minor: u32,
    pub manager: *mut c_void,
    pub deleter: Option<unsafe extern "C" fn(*mut Self)>,
    pub flags: u64,
    pub tensor: Tensor,
}

impl DataType {
    /// `dtype` must be numeric or bool.
    pub fn of(dtype: DType) -> Self {
        let code = match dtype {
            DType::Bool => 6,
            DType::BF16 => 4,
            _ if dtype.is_float() => 2,
            _ if dtype.is_signed_integer() => 0,
            _ => 1,
        };
        Self { code, bits: 8 * dtype.size() as u8, lanes: 1 }
    }

    pub fn dtype(self) -> Result<DType> {
        let Self { code, bits, lanes } = self;
        DTypes::VALUES.iter().find(|&dtype| Self::of(dtype) == self).ok_or_else(|| {
            error!("the dtype has code {code}, {bits} bits and {lanes} lanes; it must be one integer, float or bool")
        })
    }
}
