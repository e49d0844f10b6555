//! Weighted sums of a few sources, the inner loops of resizing.

use super::Lane;
use super::element::Unaligned;
use crate::array::Float;
use crate::simd::{self, Isa, Portable, Routine, Vector, Vectored};

/// For each output in turn, `width` sources and their weights.
#[derive(Clone, Copy)]
pub struct Terms<'a, F> {
    pub width: usize,
    pub sources: &'a [usize],
    pub weights: &'a [F],
}

/// Each output and each source is a run of `len` elements. Both sides must hold all their runs, and not overlap.
#[derive(Clone, Copy)]
pub struct Blend<'a, F> {
    pub terms: Terms<'a, F>,
    pub len: usize,
    pub source_count: usize,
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

    /// The weighted sum of what `load` finds at the start of each source.
    #[inline(always)]
    fn sum<V: Vector<F>>(&self, sources: &[usize], weights: &[F], load: impl Fn(*const F) -> V) -> V {
        let mut sum = load(self.from.wrapping_add(sources[0] * self.len)).mul(V::splat(weights[0]));
        for (&source, &weight) in sources.iter().zip(weights).skip(1) {
            sum = load(self.from.wrapping_add(source * self.len)).mul_add(V::splat(weight), sum);
        }
        sum
    }

    /// Writes one output in whole vectors, of which the last ends with the run.
    #[inline(always)]
    unsafe fn in_vectors<V: Vector<F>>(&self, sources: &[usize], weights: &[F], to: *mut F) {
        let last = self.len - V::LANES;
        // SAFETY: the vectors lie within the runs.
        unsafe {
            for vector in 0..last.div_ceil(V::LANES) {
                let col = vector * V::LANES;
                self.sum(
                    sources,
                    weights,
                    #[inline(always)]
                    |from| V::load(from.add(col)),
                )
                .store(to.add(col));
            }
            self.sum(
                sources,
                weights,
                #[inline(always)]
                |from| V::load(from.add(last)),
            )
            .store(to.add(last));
        }
    }

    #[inline(always)]
    unsafe fn in_part<V: Vector<F>>(&self, sources: &[usize], weights: &[F], to: *mut F) {
        // SAFETY: only the run's lanes are touched.
        unsafe {
            self.sum(
                sources,
                weights,
                #[inline(always)]
                |from| V::load_first(from, self.len),
            )
            .store_first(to, self.len)
        }
    }

    /// Inlined, this would share its lanes with the usual case, and split that one's vectors.
    #[inline(never)]
    unsafe fn last_pixel(self, sources: &[usize], weights: &[F], to: *mut F) {
        // SAFETY: as the caller promises.
        unsafe { self.in_part::<Portable<F, 4>>(sources, weights, to) }
    }

    /// Calls `write` with each output's terms and place, and whether another follows.
    #[inline(always)]
    fn for_each(&self, write: impl Fn(&[usize], &[F], *mut F, bool)) {
        let Terms { width, sources, weights } = self.terms;
        let (count, place) = (sources.len() / width, |output: usize| self.to.wrapping_add(output * self.len));
        if width == 2 {
            // Copies of two terms stay in registers.
            for (output, (&sources, &weights)) in
                sources.as_chunks::<2>().0.iter().zip(weights.as_chunks::<2>().0).enumerate()
            {
                write(&sources, &weights, place(output), output + 1 < count);
            }
        } else {
            for (output, (sources, weights)) in sources.chunks_exact(width).zip(weights.chunks_exact(width)).enumerate()
            {
                write(sources, weights, place(output), output + 1 < count);
            }
        }
    }
}

impl<'a, F: Float + Vectored> Routine<Blend<'a, F>> for Loops {
    #[inline(always)]
    unsafe fn run<I: Isa>(&job: &Blend<'a, F>) {
        macro_rules! each {
            ($method:ident, $V:ty) => {
                job.for_each(
                    #[inline(always)]
                    |sources, weights, to, _| job.$method::<$V>(sources, weights, to),
                )
            };
        }
        // SAFETY: each access lies within one run, or reaches into the next where there is one.
        unsafe {
            match job.len {
                // Masked moves are slow on some CPUs. The next pixel overwrites the lane that spills.
                3 => job.for_each(
                    #[inline(always)]
                    |sources, weights, to, is_followed| {
                        if is_followed && sources.iter().all(|&source| source + 1 < job.source_count) {
                            job.sum(sources, weights, |from| Portable::<F, 4>::load(from)).store(to);
                        } else {
                            job.last_pixel(sources, weights, to);
                        }
                    },
                ),
                4..8 => each!(in_vectors, Portable<F, 4>),
                len if len < <F::Register<I>>::LANES => each!(in_part, F::Register<I>),
                _ => each!(in_vectors, F::Register<I>),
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
}

impl<'a, F: Float> Routine<Gather<'a, F>> for Loops {
    #[inline(always)]
    unsafe fn run<I: Isa>(&Gather { sources, weights, len, from, to }: &Gather<'a, F>) {
        // SAFETY: as the caller promises.
        let read = |source: i32| Lane::<F, I>::new(unsafe { from.offset(source as isize).read_unaligned() });
        // SAFETY: as above.
        let sums = unsafe { std::slice::from_raw_parts_mut(to.cast::<Unaligned<F>>(), len) };
        let mut terms = sources
            .chunks_exact(len)
            .zip(weights.chunks_exact(len))
            .map(|(sources, weights)| sources.iter().zip(weights));
        let Some(firsts) = terms.next() else { return };
        match terms.next() {
            Some(seconds) => {
                for (sum, ((&first, &first_weight), (&second, &weight))) in sums.iter_mut().zip(firsts.zip(seconds)) {
                    *sum = Unaligned(read(second).mul_add(Lane::new(weight), read(first) * Lane::new(first_weight)).0);
                }
            }
            None => sums
                .iter_mut()
                .zip(firsts)
                .for_each(|(sum, (&source, &weight))| *sum = Unaligned(read(source).0.mul(weight))),
        }
        for others in terms {
            for (sum, (&source, &weight)) in sums.iter_mut().zip(others) {
                *sum = Unaligned(read(source).mul_add(Lane::new(weight), Lane::new(sum.0)).0);
            }
        }
    }
}
