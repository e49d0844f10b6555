//! Moves short runs between a padded image and its unfolded windows.

use crate::array::{DType, Primitive};
use crate::kernels::element::Unaligned;

const CHUNK: usize = 4;

/// Byte offsets into the image and into the columns.
pub type Offsets = [isize; 2];

/// A run of `len` contiguous elements lies at the sum of each outer and each inner pair of offsets.
pub struct Patches<'a> {
    pub image: *mut u8,
    pub columns: *mut u8,
    pub outer: &'a [Offsets],
    pub inner: &'a [Offsets],
    pub len: usize,
}

/// # Safety
/// Every run must lie in both operands, which must not overlap, and the one that is written must be writable.
pub type Mover = unsafe fn(&Patches);

/// Copies from the image to the columns.
pub fn unfolding(dtype: DType) -> Mover {
    match dtype.size() {
        1 => by_length::<u8, false>,
        2 => by_length::<u16, false>,
        4 => by_length::<u32, false>,
        _ => by_length::<u64, false>,
    }
}

/// Adds the columns to the image.
pub fn folding(dtype: DType) -> Option<Mover> {
    match dtype {
        DType::F32 => Some(by_length::<f32, true>),
        DType::F64 => Some(by_length::<f64, true>),
        _ => None,
    }
}

/// A run is whole chunks and then a rest. The usual lengths are all rest, and have no loop of their own.
unsafe fn by_length<P: Primitive, const FOLDS: bool>(job: &Patches) {
    // SAFETY: as the caller promises.
    unsafe {
        match (job.len, job.len % CHUNK) {
            (2, _) => move_runs::<P, FOLDS, 2>(job, 0),
            (3, _) => move_runs::<P, FOLDS, 3>(job, 0),
            (4, _) => move_runs::<P, FOLDS, 4>(job, 0),
            (5, _) => move_runs::<P, FOLDS, 5>(job, 0),
            (len, 0) => move_runs::<P, FOLDS, 4>(job, len / CHUNK - 1),
            (len, 1) => move_runs::<P, FOLDS, 1>(job, len / CHUNK),
            (len, 2) => move_runs::<P, FOLDS, 2>(job, len / CHUNK),
            (len, _) => move_runs::<P, FOLDS, 3>(job, len / CHUNK),
        }
    }
}

#[inline(always)]
unsafe fn move_runs<P: Primitive, const FOLDS: bool, const REST: usize>(job: &Patches, chunks: usize) {
    let &Patches { image, columns, outer, inner, .. } = job;
    for first in outer {
        let (image, columns) = (image.wrapping_offset(first[0]), columns.wrapping_offset(first[1]));
        for run in inner {
            let (image, columns) = (image.wrapping_offset(run[0]).cast(), columns.wrapping_offset(run[1]).cast());
            // SAFETY: the run lies in both.
            unsafe {
                (0..chunks).for_each(|chunk| move_some::<P, FOLDS, CHUNK>(image, columns, chunk * CHUNK));
                move_some::<P, FOLDS, REST>(image, columns, chunks * CHUNK);
            }
        }
    }
}

#[inline(always)]
unsafe fn move_some<P: Primitive, const FOLDS: bool, const N: usize>(image: *mut P, columns: *mut P, first: usize) {
    // SAFETY: these elements lie in the caller's run.
    unsafe {
        let [image, columns] = [image, columns].map(|run| run.add(first).cast::<Unaligned<[P; N]>>());
        if FOLDS {
            let (sums, terms) = (image.read().0, columns.read().0);
            image.write(Unaligned(std::array::from_fn(|lane| sums[lane].add(terms[lane]))));
        } else {
            columns.write(image.read());
        }
    }
}
