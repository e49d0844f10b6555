//! Weighted sums of a few sources, the inner loops of resizing.

use super::Lane;
use super::element::Unaligned;
use crate::array::Float;
use crate::simd::{self, Isa, Routine, Vector, Vectored};

/// For each output in turn, `width` sources and their weights.
#[derive(Clone, Copy)]
pub struct Terms<'a, F> {
    pub width: usize,
    pub sources: &'a [usize],
    pub weights: &'a [F],
}

/// Each output and each source is a run of `len` elements. Both sides must hold all their runs, and not overlap.
pub struct Blend<'a, F> {
    pub terms: Terms<'a, F>,
    pub len: usize,
    pub from: *const F,
    pub to: *mut F,
}

/// Each of `len` outputs is one element. The tables list the first term of every output, then the second, and so on.
/// `from` must hold all the sources, and not overlap `to`.
pub struct Gather<'a, F> {
    pub sources: &'a [i32],
    pub weights: &'a [F],
    pub len: usize,
    pub from: *const F,
    pub to: *mut F,
}

struct Loops;

impl<F: Float + Vectored> Blend<'_, F> {
    /// # Safety
    /// As the type documents.
    pub unsafe fn run(&self) {
        // SAFETY: as the caller promises.
        unsafe { simd::compile::<Loops, Self>()(self) }
    }

    #[inline(always)]
    unsafe fn run_with<V: Vector<F>>(&self, width: usize) {
        let Self { terms: Terms { sources, weights, .. }, len, from, mut to } = *self;
        let rest = len % V::LANES;
        for (sources, weights) in sources.chunks_exact(width).zip(weights.chunks_exact(width)) {
            macro_rules! sum {
                ($col:expr, $load:ident $(, $count:expr)?) => {{
                    let mut sum = V::$load(from.add(sources[0] * len + $col) $(, $count)?).mul(V::splat(weights[0]));
                    for term in 1..width {
                        sum = V::$load(from.add(sources[term] * len + $col) $(, $count)?).mul_add(V::splat(weights[term]), sum);
                    }
                    sum
                }};
            }
            // SAFETY: each access lies within one run.
            unsafe {
                for col in (0..len - rest).step_by(V::LANES) {
                    sum!(col, load).store(to.add(col));
                }
                if rest > 0 {
                    sum!(len - rest, load_first, rest).store_first(to.add(len - rest), rest);
                }
                to = to.add(len);
            }
        }
    }
}

impl<'a, F: Float + Vectored> Routine<Blend<'a, F>> for Loops {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Blend<'a, F>) {
        // SAFETY: as the caller promises.
        unsafe {
            match job.terms.width {
                2 => job.run_with::<F::Register<I>>(2),
                width => job.run_with::<F::Register<I>>(width),
            }
        }
    }
}

impl<F: Float> Gather<'_, F> {
    /// # Safety
    /// As the type documents.
    pub unsafe fn run(&self) {
        // SAFETY: as the caller promises.
        unsafe { simd::compile::<Loops, Self>()(self) }
    }

    /// A function of its own, for the compiler to see that no source is among the `sums`.
    #[inline(always)]
    unsafe fn add_terms<I: Isa, const FIRST: bool>(
        sums: &mut [Unaligned<F>],
        from: *const F,
        sources: &[i32],
        weights: &[F],
    ) {
        for ((sum, &source), &weight) in sums.iter_mut().zip(sources).zip(weights) {
            // SAFETY: as the caller promises.
            let (value, weight) =
                (Lane::<F, I>::new(unsafe { from.offset(source as isize).read_unaligned() }), Lane::new(weight));
            *sum = Unaligned(if FIRST { value * weight } else { value.mul_add(weight, Lane::new(sum.0)) }.0);
        }
    }
}

impl<'a, F: Float> Routine<Gather<'a, F>> for Loops {
    #[inline(always)]
    unsafe fn run<I: Isa>(&Gather { sources, weights, len, from, to }: &Gather<'a, F>) {
        // SAFETY: as the caller promises.
        unsafe {
            let sums = std::slice::from_raw_parts_mut(to.cast(), len);
            Gather::add_terms::<I, true>(sums, from, sources, weights);
            for (sources, weights) in sources.chunks_exact(len).zip(weights.chunks_exact(len)).skip(1) {
                Gather::add_terms::<I, false>(sums, from, sources, weights);
            }
        }
    }
}
