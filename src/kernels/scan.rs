//! Running sums and products. Those of `f32` are carried in `f64`, and each is rounded once.

use super::element::{map_lanes, with_types};
use super::{Combine, Rows, Tile, end_of_chunk};
use crate::array::{DType, Primitive};
use crate::simd::{self, Isa, Routine};
use std::marker::PhantomData;

/// The bytes to allow for each line's running total.
pub const CARRY_BYTES: usize = 8;

const ADD: usize = Combine::Add as usize;
const MULTIPLY: usize = Combine::Multiply as usize;
const CHUNK: usize = 8;

/// Both places must be valid for the tile, and coincide or not overlap.
pub struct Job {
    pub input: Rows,
    pub output: Rows,
    pub tile: Tile,
    /// The lines are the tile's columns, not its rows.
    pub across: bool,
    /// Aligned room for a total for each line.
    pub carries: *mut u8,
    /// The lines start in this tile, so the carries hold nothing yet.
    pub starts: bool,
}

#[derive(Clone, Copy)]
pub struct Scan {
    pub routine: unsafe fn(&Job),
    pub dtype: DType,
}

impl Scan {
    pub fn sum(dtype: DType) -> Self {
        match dtype {
            DType::F16 | DType::BF16 | DType::F32 => {
                Self { routine: simd::compile::<Sum<f32>, Job>(), dtype: DType::F32 }
            }
            DType::F64 => Self { routine: simd::compile::<Sum<f64>, Job>(), dtype },
            _ => Self::of_integers::<ADD>(dtype),
        }
    }

    pub fn product(dtype: DType) -> Self {
        match dtype {
            DType::F16 | DType::BF16 | DType::F32 => Self { routine: run::<f32, f64, MULTIPLY>, dtype: DType::F32 },
            DType::F64 => Self { routine: run::<f64, f64, MULTIPLY>, dtype },
            _ => Self::of_integers::<MULTIPLY>(dtype),
        }
    }

    fn of_integers<const COMBINE: usize>(dtype: DType) -> Self {
        with_types!(dtype, P => Self { routine: run::<P, P, COMBINE>, dtype: P::DTYPE };
            I8: i8, I16: i16, I32: i32, Bool | I64: i64, U8: u8, U16: u16, U32: u32, U64: u64)
    }
}

struct Sum<P>(PhantomData<P>);

impl<P: Primitive> Routine<Job> for Sum<P> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Job) {
        // SAFETY: as the job documents.
        unsafe { run::<P, f64, ADD>(job) }
    }
}

#[inline(always)]
unsafe fn run<P: Primitive, Total: Primitive, const COMBINE: usize>(job: &Job) {
    let Job { input, output, tile: Tile { rows, cols }, across, carries, starts } = *job;
    let combine = |total: Total, new: Total| Combine::ALL[COMBINE].apply(total, new);
    // SAFETY: there is a carry for each line, and any bits are a valid total.
    let carries = unsafe { std::slice::from_raw_parts_mut(carries.cast::<Total>(), if across { cols } else { rows }) };
    if starts {
        carries.fill(if COMBINE == ADD { Total::from_f64(-0.0) } else { Total::ONE });
    }
    for row in 0..rows {
        let (from, to) = (input.row(row).cast::<P>(), output.row(row).cast::<P>());
        // SAFETY: every column is within the tile, and is read before it is written.
        unsafe {
            let load =
                |col: usize| map_lanes(from.add(col).cast::<[P; CHUNK]>().read_unaligned(), Total::ZERO, P::convert);
            let store = |col: usize, totals| {
                to.add(col).cast::<[P; CHUNK]>().write_unaligned(map_lanes(totals, P::ZERO, Total::convert))
            };
            let step = |col: usize, total: &mut Total| {
                *total = combine(*total, from.add(col).read_unaligned().convert());
                to.add(col).write_unaligned(total.convert());
            };
            if across {
                let (chunks, rest) = carries.as_chunks_mut::<CHUNK>();
                for (index, totals) in chunks.iter_mut().enumerate() {
                    let (mut held, new) = (*totals, load(index * CHUNK));
                    for lane in 0..CHUNK {
                        held[lane] = combine(held[lane], new[lane]);
                    }
                    *totals = held;
                    store(index * CHUNK, held);
                    end_of_chunk();
                }
                for (col, total) in (cols - rest.len()..).zip(rest) {
                    step(col, total);
                }
                continue;
            }
            // With digits and range to spare, a chunk is summed by itself, so that only one addition waits on the last.
            let regrouped = if COMBINE == ADD && size_of::<Total>() > size_of::<P>() { cols / CHUNK } else { 0 };
            let mut total = carries[row];
            for index in 0..regrouped {
                let mut sums = load(index * CHUNK);
                for lane in 1..CHUNK {
                    sums[lane] = sums[lane - 1].add(sums[lane]);
                }
                store(index * CHUNK, map_lanes(sums, Total::ZERO, |sum| total.add(sum)));
                total = total.add(sums[CHUNK - 1]);
            }
            for col in regrouped * CHUNK..cols {
                step(col, &mut total);
            }
            carries[row] = total;
        }
    }
}
