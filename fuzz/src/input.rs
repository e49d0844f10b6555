//! Reads a fuzzer's bytes as the parts of a call. `seeds.py` writes the same forms.

use crate::MAX_ELEMENTS;

/// Each dtype's code, its bits in a shape info, and its size.
pub const DTYPES: [(i32, i64, usize); 13] = [
    (1, 1 << 19, 1),
    (3, 1 << 12, 2),
    (5, 1 << 13, 4),
    (6, 1 << 14, 8),
    (7, 1 << 15, 1),
    (8, 1 << 16, 2),
    (9, 1 << 17, 4),
    (10, 1 << 18, 8),
    (11, 1 << 15 | 1 << 23, 1),
    (12, 1 << 16 | 1 << 23, 2),
    (13, 1 << 17 | 1 << 23, 4),
    (14, 1 << 18 | 1 << 23, 8),
    (17, 1 << 11, 2),
];

/// Bytes that go on as zeros once they run out.
pub struct Input<'a>(pub &'a [u8]);

impl Input<'_> {
    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        std::array::from_fn(|_| self.0.split_off_first().copied().unwrap_or(0))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        usize::from(self.bytes::<1>()[0]) % limit
    }

    /// One byte for a small number, which most are; otherwise an escape and eight.
    pub fn integer(&mut self) -> i64 {
        match i8::from_le_bytes(self.bytes()) {
            i8::MIN => i64::from_le_bytes(self.bytes()),
            small => small.into(),
        }
    }

    pub fn list<T>(&mut self, limit: usize, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.below(limit)).map(|_| item(self)).collect()
    }

    /// A dense array, whose memory repeats up to 255 bytes.
    pub fn operand(&mut self) -> Option<Operand> {
        let (_, bits, _) = DTYPES[self.below(DTYPES.len())];
        let (order, dims) = (b"cf"[self.below(2)], self.list(8, |input| input.below(256) as i64));
        let inner = |axis: usize| if order == b'c' { &dims[axis + 1..] } else { &dims[..axis] };
        let strides = Vec::from_iter((0..dims.len()).map(|axis| inner(axis).iter().product()));
        let pattern = self.list(256, |input| input.bytes::<1>()[0]);
        let mut operand =
            Operand::zeros([&[dims.len() as i64], &dims[..], &strides, &[bits, 1, order.into()]].concat())?;
        operand.memory.iter_mut().zip(pattern.iter().cycle()).for_each(|(byte, value)| *byte = *value);
        Some(operand)
    }
}

pub struct Operand {
    pub shape_info: Vec<i64>,
    pub memory: Vec<u8>,
}

impl Operand {
    /// Exactly the memory of a dense shape info, so that the sanitiser sees any stray access. `None` for strings and
    /// for large arrays.
    pub fn zeros(shape_info: Vec<i64>) -> Option<Self> {
        let rank = shape_info[0] as usize;
        let flags = shape_info[2 * rank + 1];
        let (_, _, size) = DTYPES.into_iter().find(|&(_, bits, _)| flags & !0xFF == bits)?;
        let len = shape_info[1..=rank].iter().fold(1u64, |len, &dim| len.saturating_mul(dim as u64));
        (len <= MAX_ELEMENTS).then(|| Self { shape_info, memory: vec![0; len as usize * size] })
    }
}
