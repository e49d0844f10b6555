//! Combines rows of updates into rows chosen by index, one after another.

use super::element::{Unaligned, with_primitive, with_types};
use super::{Combine, Strided, end_of_chunk};
use crate::array::{DType, Primitive};
use crate::simd::{self, Isa, Routine};
use std::marker::PhantomData;

/// How many rows ahead a target is asked for. The hardware cannot guess where it is.
const PREFETCH_ROWS: usize = 8;
const PREFETCH_BYTES: usize = 256;
/// This many single terms bound for one total are summed first, so that they do not wait on each other.
const GROUP: usize = 8;

const ADD: usize = Combine::Add as usize;

/// Where a valid index points on an axis of length `len`. A negative one counts from the end.
#[inline(always)]
pub fn position(index: i64, len: usize) -> usize {
    (index + (index >> 63 & len as i64)) as usize
}

/// Row `sources[i]` of the updates goes into row `indices[i]` of the target. Each of those must hold `cols`
/// elements, and the two sides must not overlap.
pub struct Job {
    pub target: Strided,
    pub updates: Strided,
    pub indices: *const [Unaligned<i64>],
    pub sources: *const [u16],
    pub target_rows: usize,
    pub cols: usize,
}

#[derive(Clone, Copy)]
pub struct Scatter {
    pub routine: unsafe fn(&Job),
    pub target: DType,
    pub updates: DType,
}

impl Scatter {
    /// The kernel for operands of these dtypes. It may need either in another.
    pub fn new(combine: Combine, target: DType, updates: DType) -> Self {
        fn hot<T: Primitive, U: Primitive>() -> Scatter {
            Scatter { routine: simd::compile::<Sum<T, U>, Job>(), target: T::DTYPE, updates: U::DTYPE }
        }
        fn cold<const COMBINE: usize>(dtype: DType) -> Scatter {
            with_primitive!(dtype, P => Scatter { routine: run::<P, P, COMBINE>, target: P::DTYPE, updates: P::DTYPE })
        }
        match (combine, target.promote(updates)) {
            (Combine::Replace, _) => {
                let routine = with_types!(target, Bits => run::<Bits, Bits, { Combine::Replace as usize }> as _;
                    Bool | I8 | U8: u8, I16 | U16 | F16 | BF16: u16, I32 | U32 | F32: u32, I64 | U64 | F64: u64);
                Self { routine, target, updates: target }
            }
            (Combine::Add, DType::F64) if updates.is_float() && updates != DType::F64 => hot::<f64, f32>(),
            (Combine::Add, DType::F64) => hot::<f64, f64>(),
            (Combine::Add, DType::F32) => hot::<f32, f32>(),
            (_, dtype) => {
                [cold::<0>, cold::<1>, cold::<2>, cold::<3>, cold::<4>, cold::<5>, cold::<6>, cold::<7>, cold::<8>]
                    [combine as usize](dtype)
            }
        }
    }

    /// Whether the rounding of single columns depends on which updates share a job.
    pub fn regroups(&self) -> bool {
        self.target != self.updates
    }
}

struct Sum<T, U>(PhantomData<(T, U)>);

impl<T: Primitive, U: Primitive> Routine<Job> for Sum<T, U> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Job) {
        // SAFETY: as the job documents.
        unsafe { run::<T, U, ADD>(job) }
    }
}

#[inline(always)]
unsafe fn run<T: Primitive, U: Primitive, const COMBINE: usize>(job: &Job) {
    let Job { target, updates, target_rows, cols, .. } = *job;
    // SAFETY: the job's lists are live.
    let (mut indices, mut sources) = unsafe { (&*job.indices, &*job.sources) };
    let row_of = |index: Unaligned<i64>| target.at(position(index.0, target_rows), 0);
    // SAFETY: used for elements of the rows that the job names.
    let read = |from: *mut u8| unsafe { from.cast::<U>().read_unaligned() }.convert::<T>();
    // SAFETY: as above.
    let combine = |to: *mut u8, new: T| unsafe {
        to.cast::<T>().write_unaligned(Combine::ALL[COMBINE].apply(to.cast::<T>().read_unaligned(), new));
    };

    if cols == 1 {
        let term = |source: u16| read(updates.at(source.into(), 0));
        while size_of::<T>() > size_of::<U>()
            && let (Some(group), Some(from)) = (indices.first_chunk::<GROUP>(), sources.first_chunk::<GROUP>())
        {
            if group.iter().fold(0, |differences, index| differences | index.0 ^ group[0].0) == 0 {
                let pair = |first: usize| term(from[first]).add(term(from[first + 1]));
                combine(row_of(group[0]), pair(0).add(pair(2)).add(pair(4).add(pair(6))));
            } else {
                (0..GROUP).for_each(|step| combine(row_of(group[step]), term(from[step])));
            }
            (indices, sources) = (&indices[GROUP..], &sources[GROUP..]);
        }
        for (&index, &source) in indices.iter().zip(sources) {
            combine(row_of(index), term(source));
        }
        return;
    }

    let is_contiguous = (target.col_stride, updates.col_stride) == (size_of::<T>() as isize, size_of::<U>() as isize);
    for (step, (&index, &source)) in indices.iter().zip(sources).enumerate() {
        let (to, from) = (row_of(index), updates.at(source.into(), 0));
        if !is_contiguous {
            let (to, from) = (Strided { start: to, ..target }, Strided { start: from, ..updates });
            (0..cols).for_each(|col| combine(to.at(0, col), read(from.at(0, col))));
            continue;
        }
        if let Some(&coming) = indices.get(step + PREFETCH_ROWS) {
            for line in 0..(cols * size_of::<T>()).min(PREFETCH_BYTES).div_ceil(64) {
                simd::prefetch(row_of(coming).wrapping_add(64 * line));
            }
        }
        // SAFETY: the rows are contiguous, and do not overlap.
        let rows =
            unsafe { (std::slice::from_raw_parts_mut(to.cast(), cols), std::slice::from_raw_parts(from.cast(), cols)) };
        combine_row::<T, U, COMBINE>(rows.0, rows.1);
    }
}

#[inline(always)]
fn combine_row<T: Primitive, U: Primitive, const COMBINE: usize>(held: &mut [Unaligned<T>], new: &[Unaligned<U>]) {
    const CHUNK: usize = 8;
    let combine =
        |held: &mut Unaligned<T>, new: Unaligned<U>| held.0 = Combine::ALL[COMBINE].apply(held.0, { new.0 }.convert());
    let ((held, held_rest), (new, new_rest)) = (held.as_chunks_mut::<CHUNK>(), new.as_chunks::<CHUNK>());
    for (held, new) in held.iter_mut().zip(new) {
        let (mut chunk, new) = (*held, *new);
        for lane in 0..CHUNK {
            combine(&mut chunk[lane], new[lane]);
        }
        *held = chunk;
        end_of_chunk();
    }
    for (held, &new) in held_rest.iter_mut().zip(new_rest).take(CHUNK - 1) {
        combine(held, new);
    }
}
