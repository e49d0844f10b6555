//! Elements as signed integer keys in the same order, and back.
//!
//! An element's bits go at the top of its key. The dtype and direction are parameters of the kernels, so
//! those are compiled only for each width of key.

use crate::array::{DType, Scalar};
use crate::kernels::map::Lanewise;
use crate::kernels::{Kernel, MAX_PARAMS, Params};
use crate::simd::Isa;
use crate::simd::keys::Key;
use std::marker::PhantomData;

/// NaN comes last in both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Ascending,
    Descending,
}

impl Direction {
    pub fn descending_if(descending: bool) -> Self {
        if descending { Self::Descending } else { Self::Ascending }
    }
}

/// The constants of a dtype and direction, placed at the top of 64 bits.
pub struct Coding {
    element_bits: u32,
    /// Inverted first: the top bit of an unsigned type, and to descend, a float's sign or all of an integer.
    flip: i64,
    /// A float's bits apart from its sign, and those of its infinity. Zero for other types.
    magnitude: i64,
    infinity: i64,
}

impl Coding {
    pub fn new(dtype: DType, direction: Direction) -> Self {
        let element_bits = 8 * dtype.size() as u32;
        let all = -1 << (64 - element_bits);
        let exponent_bits = match dtype {
            DType::F16 => 5,
            DType::BF16 | DType::F32 => 8,
            DType::F64 => 11,
            _ => 0,
        };
        let magnitude = if dtype.is_float() { all & i64::MAX } else { 0 };
        let unsigned = if dtype.is_float() || dtype.is_signed_integer() { 0 } else { i64::MIN };
        let reversal = if direction == Direction::Descending { all ^ magnitude } else { 0 };
        Self { element_bits, flip: unsigned ^ reversal, magnitude, infinity: magnitude & -1 << (63 - exponent_bits) }
    }

    /// From an element's bits to a key of its own, which [`Self::decoder`] turns back.
    pub fn encoder<K: Key>(&self) -> (Kernel, Params) {
        self.kernel::<K, Encode<K>>()
    }

    pub fn decoder<K: Key>(&self) -> (Kernel, Params) {
        self.kernel::<K, Decode<K>>()
    }

    /// From an element's bits to a key that all equal elements share, as do all NaNs.
    /// Its bits beyond the element's width are zero.
    pub fn ranker<K: Key>(&self) -> (Kernel, Params) {
        self.kernel::<K, Rank<K>>()
    }

    fn kernel<K: Key, L: Lanewise<1, 1>>(&self) -> (Kernel, Params) {
        let (kernel, key_bits) = (Kernel::of::<L, 1, 1>(), 8 * size_of::<K>() as u32);
        let [flip, magnitude, infinity] =
            [self.flip, self.magnitude, self.infinity].map(|bits| bits >> (64 - key_bits));
        let values = [i64::from(key_bits - self.element_bits), flip, magnitude, infinity];
        (kernel, Params::new(&kernel, values.map(Scalar::Signed)))
    }
}

macro_rules! key_maps {
    ($($name:ident = |$input:ident; $($param:ident),+| $body:expr;)+) => {$(
        struct $name<K>(PhantomData<K>);

        impl<K: Key> Lanewise<1, 1> for $name<K> {
            type In = K;
            type Out = K;
            type Param = K;

            #[inline(always)]
            fn apply<I: Isa>([$input]: [K; 1], [$($param),+, ..]: [K; MAX_PARAMS]) -> [K; 1] {
                [$body]
            }
        }
    )+};
}

key_maps! {
    // Negative NaNs would come first. Subtracting their number wraps them round to the very end.
    Encode = |bits; padding, flip, magnitude, infinity|
        mirror_negative(bits << padding ^ flip, magnitude).sub(magnitude ^ infinity);
    Decode = |key; padding, flip, magnitude, infinity|
        (mirror_negative(key.add(magnitude ^ infinity), magnitude) ^ flip) >> padding;
    Rank = |bits; padding, flip, magnitude, infinity| {
        let signed = bits << padding ^ flip;
        let size = signed & magnitude;
        let number = if (signed < K::ZERO) & (magnitude != K::ZERO) { size.neg() } else { signed };
        if size > infinity { magnitude } else { number }
    };
}

/// A negative float falls as its magnitude's bits rise, where a negative integer rises.
#[inline(always)]
fn mirror_negative<K: Key>(bits: K, magnitude: K) -> K {
    bits ^ if bits < K::ZERO { magnitude } else { K::ZERO }
}
