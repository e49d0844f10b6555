//! libnd4j's shape info: rank, dimensions, strides, flags, element-wise stride and order, as `i64` words.

use super::layout::dense_strides;
use super::{ArrayType, DType, InternTable, Layout, MAX_RANK, Order};
use crate::error::Result;

pub const EMPTY: i64 = 1 << 3;
/// Sparse, compressed and ragged arrays.
const NOT_DENSE: i64 = 1 << 1 | 1 << 2 | 1 << 4;
const UNSIGNED: i64 = 1 << 23;

macro_rules! dtype_bits {
    ($($dtype:ident = $bits:expr,)+) => {
        pub const fn dtype_bits(dtype: DType) -> i64 {
            match dtype { $(DType::$dtype => $bits,)+ }
        }

        #[inline]
        fn dtype_of(flags: i64) -> Option<DType> {
            match flags & ($($bits)|+) {
                $(bits if bits == $bits => Some(DType::$dtype),)+
                _ => None,
            }
        }
    };
}

dtype_bits! {
    BF16 = 1 << 11, F16 = 1 << 12, F32 = 1 << 13, F64 = 1 << 14,
    I8 = 1 << 15, I16 = 1 << 16, I32 = 1 << 17, I64 = 1 << 18,
    U8 = 1 << 15 | UNSIGNED, U16 = 1 << 16 | UNSIGNED, U32 = 1 << 17 | UNSIGNED, U64 = 1 << 18 | UNSIGNED,
    Bool = 1 << 19, Utf8 = 1 << 20, Utf16 = 1 << 22, Utf32 = 1 << 24,
}

/// How many words a shape info of this rank has.
#[inline]
pub fn word_count(rank: i64) -> Result<usize> {
    ensure!((0..=MAX_RANK as i64).contains(&rank), "rank {rank} is outside 0 to {MAX_RANK}");
    Ok(2 * rank as usize + 4)
}

/// Reads a shape info of [`word_count`] words. The element-wise stride is ignored: callers get it wrong.
#[inline(always)]
pub fn decode(words: &[i64]) -> Result<ArrayType> {
    let rank = words.len() / 2 - 2;
    let (dims, strides) = words[1..=2 * rank].split_at(rank);
    let flags = words[2 * rank + 1];
    let Some(dtype) = dtype_of(flags) else { bail!("flags {flags} must have the bits of exactly one dtype") };
    ensure!(flags & NOT_DENSE == 0, "flags {flags} mark a sparse, compressed or ragged array, which is not supported");
    ensure!(dims.iter().all(|&len| len >= 0), "shape {dims:?} has a negative dimension");
    let layout = if flags & EMPTY != 0 && !dims.contains(&0) {
        Layout::shapeless()
    } else {
        let order = if words[2 * rank + 3] == i64::from(b'f') { Order::F } else { Order::C };
        Layout::from_axes(dims.iter().zip(strides).map(|(&len, &stride)| (len as usize, stride as isize)), order)?
    };
    Ok(ArrayType { dtype, layout })
}

/// The dtype and length of a non-empty array of numbers that is gapless in c order. All else is for [`decode`].
#[inline(always)]
pub fn decode_flat(words: &[i64]) -> Option<(DType, usize)> {
    let rank = words.len() / 2 - 2;
    let (dims, strides) = words[1..=2 * rank].split_at(rank);
    let flags = words[2 * rank + 1];
    let dtype = dtype_of(flags).filter(|dtype| !dtype.is_string() && flags & (NOT_DENSE | EMPTY) == 0)?;
    let len = dims.iter().zip(strides).rev().try_fold(1i64, |inner, (&len, &stride)| {
        inner.checked_mul(len).filter(|_| len == 1 || len > 1 && stride == inner)
    })?;
    Some((dtype, len as usize))
}

/// The shape info of a gapless array.
pub fn encode_dense(dtype: DType, dims: &[usize], order: Order) -> Vec<i64> {
    let empty = dims.contains(&0);
    let strides = dense_strides(dims, order).into_iter().map(|stride| if empty { 0 } else { stride as i64 });
    let flags = dtype_bits(dtype) | if empty { EMPTY } else { 0 };
    assemble(dims.iter().map(|&len| len as i64), strides, flags, i64::from(!empty), order)
}

/// The shape info of an empty array of rank 0.
pub fn encode_shapeless(dtype: DType) -> Vec<i64> {
    assemble([].into_iter(), [], dtype_bits(dtype) | EMPTY, 1, Order::C)
}

pub fn assemble(
    dims: impl ExactSizeIterator<Item = i64>,
    strides: impl IntoIterator<Item = i64>,
    flags: i64,
    element_stride: i64,
    order: Order,
) -> Vec<i64> {
    let order = if order == Order::C { b'c' } else { b'f' };
    let mut words = Vec::with_capacity(2 * dims.len() + 4);
    words.push(dims.len() as i64);
    words.extend(dims);
    words.extend(strides);
    words.extend([flags, element_stride, order.into()]);
    words
}

/// A copy that lasts as long as the process, as ND4J requires. Equal words share one copy.
pub fn intern(words: &[i64]) -> &'static [i64] {
    static INTERNED: InternTable<Vec<i64>, ()> = InternTable::new();
    INTERNED.get_or_insert(words, || ()).0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::array::DTypes;

    #[test]
    fn every_dtype_survives_a_round_trip() {
        for dtype in DTypes::VALUES.iter().chain(DTypes::STRINGS.iter()) {
            let decoded = decode(&encode_dense(dtype, &[2, 3], Order::F)).unwrap();
            assert_eq!((decoded.dtype, decoded.dims(), decoded.strides()), (dtype, &[2, 3][..], &[1, 2][..]));
        }
    }
}
