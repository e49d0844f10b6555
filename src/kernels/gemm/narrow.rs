//! Products whose rows fit one register and whose depth is small, where setting up a strip would cost more than its
//! arithmetic. The bits are the strips'.

use super::Scaling;
use crate::kernels::{Rows, Strided};
use crate::simd::{Isa, Routine, Vector, Vectored};
use std::marker::PhantomData;

/// `c = alpha·a·b + beta·c` for `count` products, of `m × k` and `k × n`, with `n` at most a register. All the matrices
/// must be valid.
pub struct Narrow {
    pub a: Strided,
    pub b: Rows,
    pub c: Rows,
    pub m: usize,
    pub k: usize,
    pub n: usize,
    pub count: usize,
    /// Bytes from one product's `a`, `b` and `c` to the next's.
    pub steps: [isize; 3],
    pub scaling: Scaling,
}

pub(super) struct Multiply<P>(PhantomData<P>);

impl<P: Vectored> Routine<Narrow> for Multiply<P> {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Narrow) {
        // SAFETY: as the job promises.
        unsafe { multiply::<P, P::Register<I>>(job) }
    }
}

#[inline(always)]
unsafe fn multiply<P: Vectored, V: Vector<P>>(
    &Narrow { mut a, mut b, mut c, m, k, n, count, steps, scaling }: &Narrow,
) {
    let (alpha, beta): (P, P) = (scaling.alpha.to(), scaling.beta.to());
    for _ in 0..count {
        for row in 0..m {
            let (mut sum, to) = (V::splat(P::ZERO), c.row(row).cast::<P>());
            // SAFETY: the rows of `b` and `c` have `n` elements, and the other lanes are masked.
            unsafe {
                for step in 0..k {
                    let left = V::splat(a.at(row, step).cast::<P>().read_unaligned());
                    sum = left.mul_add(V::load_first(b.row(step).cast(), n), sum);
                }
                let value = if beta == P::ZERO {
                    sum.mul(V::splat(alpha))
                } else {
                    sum.mul_add(V::splat(alpha), V::load_first(to, n).mul(V::splat(beta)))
                };
                value.store_first(to, n);
            }
        }
        for (start, step) in [&mut a.start, &mut b.start, &mut c.start].into_iter().zip(steps) {
            *start = start.wrapping_offset(step);
        }
    }
}
