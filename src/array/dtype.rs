//! Element types, sets of them, and NumPy's promotion rules.

use crate::error::Result;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DType {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    BF16,
    F32,
    F64,
    Utf8,
    Utf16,
    Utf32,
}

use DType::*;

/// Name, libnd4j's code and size in bytes (of a code unit, for strings), in declaration order.
const FACTS: [(DType, &str, i32, usize); 16] = [
    (Bool, "bool", 1, 1),
    (I8, "int8", 7, 1),
    (I16, "int16", 8, 2),
    (I32, "int32", 9, 4),
    (I64, "int64", 10, 8),
    (U8, "uint8", 11, 1),
    (U16, "uint16", 12, 2),
    (U32, "uint32", 13, 4),
    (U64, "uint64", 14, 8),
    (F16, "float16", 3, 2),
    (BF16, "bfloat16", 17, 2),
    (F32, "float32", 5, 4),
    (F64, "float64", 6, 8),
    (Utf8, "utf8", 50, 1),
    (Utf16, "utf16", 51, 2),
    (Utf32, "utf32", 52, 4),
];

impl DType {
    pub fn from_code(code: i64) -> Result<Self> {
        let found = FACTS.iter().find(|facts| i64::from(facts.2) == code);
        found.map(|facts| facts.0).ok_or_else(|| error!("dtype code {code} is not a supported dtype"))
    }

    /// libnd4j's.
    pub const fn code(self) -> i32 {
        FACTS[self as usize].2
    }

    pub const fn name(self) -> &'static str {
        FACTS[self as usize].1
    }

    pub const fn size(self) -> usize {
        FACTS[self as usize].3
    }

    pub const fn is_float(self) -> bool {
        DTypes::FLOATS.contains(self)
    }

    pub const fn is_signed_integer(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64)
    }

    pub const fn is_string(self) -> bool {
        DTypes::STRINGS.contains(self)
    }

    /// The dtype that ops with real-valued results infer for an input of this dtype.
    pub const fn or_float(self) -> Self {
        if self.is_float() { self } else { F32 }
    }

    /// NumPy's common type of two numeric or bool dtypes.
    #[inline]
    pub fn promote(self, other: Self) -> Self {
        if self == other { self } else { promote_mixed(self, other) }
    }
}

fn promote_mixed(a: DType, b: DType) -> DType {
    let kind = |t: DType| u8::from(t != Bool) + u8::from(t.is_signed_integer()) + 2 * u8::from(t.is_float());
    let (low, high) = if (kind(a), a.size()) <= (kind(b), b.size()) { (a, b) } else { (b, a) };
    if low == Bool || high.size() > low.size() {
        return high;
    }
    // `high` is of a more general kind but too narrow to hold `low`, or they are the two half types.
    match (high.is_float(), low.size()) {
        (false, 1) => I16,
        (false, 2) => I32,
        (false, 4) => I64,
        (true, 2) => F32,
        _ => F64,
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A set of dtypes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct DTypes(u16);

impl DTypes {
    pub const BOOL: Self = Self::of(&[Bool]);
    pub const INDICES: Self = Self::of(&[I32, I64]);
    pub const INTEGERS: Self = Self::of(&[I8, I16, I32, I64, U8, U16, U32, U64]);
    pub const FLOATS: Self = Self::of(&[F16, BF16, F32, F64]);
    pub const NUMBERS: Self = Self(Self::INTEGERS.0 | Self::FLOATS.0);
    /// Numbers and bool: all that the engine computes on.
    pub const VALUES: Self = Self(Self::NUMBERS.0 | Self::BOOL.0);
    pub const STRINGS: Self = Self::of(&[Utf8, Utf16, Utf32]);

    pub const fn of(dtypes: &[DType]) -> Self {
        match dtypes {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u16 | Self::of(rest).0),
        }
    }

    pub const fn with(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    pub const fn contains(self, dtype: DType) -> bool {
        self.0 >> dtype as u16 & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = DType> {
        FACTS.iter().map(|facts| facts.0).filter(move |&dtype| self.contains(dtype))
    }

    /// Refuses an operand whose dtype is not in the set.
    #[inline]
    pub fn check(self, operand: impl fmt::Display, dtype: DType) -> Result {
        if self.contains(dtype) {
            return Ok(());
        }
        Err(error!("{operand} has dtype {dtype}; it must be {self}").in_signature())
    }
}

impl fmt::Display for DTypes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::VALUES => f.write_str("numeric or bool"),
            Self::NUMBERS => f.write_str("numeric"),
            Self::INTEGERS => f.write_str("an integer type"),
            _ => f.write_str(&self.iter().map(DType::name).collect::<Vec<_>>().join(" or ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn promotion_is_numpys() {
        let table = [
            (Bool, U8, U8),
            (Bool, F16, F16),
            (I8, U8, I16),
            (I16, U8, I16),
            (I8, U32, I64),
            (I64, U64, F64),
            (U8, U64, U64),
            (U8, F16, F16),
            (I16, F16, F32),
            (I32, F16, F64),
            (U16, F32, F32),
            (I32, F32, F64),
            (I64, F64, F64),
            (F16, BF16, F32),
            (BF16, F64, F64),
        ];
        for (a, b, promoted) in table {
            assert_eq!((a.promote(b), b.promote(a)), (promoted, promoted), "{a} with {b}");
        }
    }
}
