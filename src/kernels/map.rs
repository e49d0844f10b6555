//! The elementwise kernel: one compiled loop per formula, compute type and instruction set.
//!
//! The loop takes whole chunks of [`LANES`] elements, and reads all of a chunk before it writes any.
//! So the same code serves in place, for a repeated scalar, and (with [`Kernel::run`]) for any length.

use super::element::{Element, Unaligned, with_primitive};
use super::{Rows, Tile};
use crate::array::{DType, Primitive, Scalar};
use crate::simd::{self, CACHE_LINE, Isa, Routine};
use std::mem::MaybeUninit;
use std::ptr;

pub const LANES: usize = 32;
pub const MAX_INPUTS: usize = 8;
pub const MAX_OUTPUTS: usize = 4;
pub const MAX_PARAMS: usize = 6;

/// Shorter runs share too many cache lines with their neighbours to be streamed.
const STREAMED_RUN: usize = 512;
/// How far ahead outputs are asked for, and the inputs of a costly formula, which keeps too few loads in flight.
const PREFETCH_BYTES: usize = 1024;
/// The same for the inputs of a cheap formula that mostly waits for them.
const FAR_PREFETCH_BYTES: usize = 4096;

/// What one element of each input becomes.
pub trait Lanewise<const IN: usize, const OUT: usize>: 'static {
    type In: Element;
    type Out: Element;
    type Param: Primitive;

    const COST: Cost = Cost::Trivial;
    /// Computes what `apply` gives up on by returning NaN. For one input and output only.
    const FALLBACK: Option<fn(f64) -> f64> = None;
    const SHORTCUT_BOUND: Option<f64> = None;

    fn apply<I: Isa>(
        inputs: [Input<Self, IN, OUT>; IN],
        params: [Self::Param; MAX_PARAMS],
    ) -> [Output<Self, IN, OUT>; OUT];

    /// The same bits as `apply` in fewer steps, for a first input within [`Self::SHORTCUT_BOUND`].
    #[inline(always)]
    fn shortcut<I: Isa>(
        inputs: [Input<Self, IN, OUT>; IN],
        params: [Self::Param; MAX_PARAMS],
    ) -> [Output<Self, IN, OUT>; OUT] {
        Self::apply::<I>(inputs, params)
    }
}

type Input<L, const IN: usize, const OUT: usize> = <<L as Lanewise<IN, OUT>>::In as Element>::Compute;
type Output<L, const IN: usize, const OUT: usize> = <<L as Lanewise<IN, OUT>>::Out as Element>::Compute;

/// The constants of one call, already in the type that a kernel wants.
#[derive(Clone, Copy, Default)]
pub struct Params([u64; MAX_PARAMS]);

impl Params {
    pub const NONE: Self = Self([0; MAX_PARAMS]);

    pub fn new(kernel: &Kernel, values: impl IntoIterator<Item = Scalar>) -> Self {
        let mut params = Self::NONE;
        for (slot, value) in params.0.iter_mut().zip(values) {
            // SAFETY: no primitive is larger, or more aligned, than a slot.
            with_primitive!(kernel.param, P => unsafe { ptr::from_mut(slot).cast::<P>().write(value.to()) });
        }
        params
    }

    #[inline(always)]
    fn read<P: Primitive>(&self) -> [P; MAX_PARAMS] {
        // SAFETY: as in `new`, and any bits are a valid primitive.
        std::array::from_fn(|index| unsafe { ptr::from_ref(&self.0[index]).cast::<P>().read() })
    }
}

/// How much arithmetic an element takes, which decides from what size threads pay.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cost {
    Trivial = 1,
    Polynomial = 4,
    Scalar = 200,
}

#[derive(Clone, Copy)]
pub struct Kernel {
    chunks: unsafe fn(&Chunks),
    pub input: DType,
    pub output: DType,
    param: DType,
    pub inputs: u8,
    pub outputs: u8,
    pub cost: Cost,
}

/// Room for one chunk of any dtype.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Chunk(pub [MaybeUninit<u64>; LANES]);

impl Chunk {
    pub const UNINIT: Self = Self([MaybeUninit::uninit(); LANES]);

    pub fn start(&mut self) -> *mut u8 {
        self.0.as_mut_ptr().cast()
    }
}

/// Each pointer must be valid for `count` chunks, or for one where the step is zero. An output may
/// coincide with an input, but not otherwise overlap one.
struct Chunks {
    inputs: [MaybeUninit<(*const u8, usize)>; MAX_INPUTS],
    outputs: [MaybeUninit<*mut u8>; MAX_OUTPUTS],
    count: usize,
    /// There is one output, which starts on a cache line and is written past the cache.
    streams: bool,
    params: *const Params,
}

impl Kernel {
    pub fn of<L: Lanewise<IN, OUT>, const IN: usize, const OUT: usize>() -> Self {
        const { assert!(IN <= MAX_INPUTS && OUT <= MAX_OUTPUTS) };
        // What is costly in integers is division, which no instruction set does in vectors.
        let chunks = if const { !Input::<L, IN, OUT>::IS_FLOAT && !matches!(L::COST, Cost::Trivial) } {
            simd::compile_for_baseline::<(L, Loop<IN, OUT>), Chunks>()
        } else {
            simd::compile::<(L, Loop<IN, OUT>), Chunks>()
        };
        Self {
            chunks,
            input: L::In::STORED,
            output: L::Out::STORED,
            param: L::Param::DTYPE,
            inputs: IN as u8,
            outputs: OUT as u8,
            cost: L::COST,
        }
    }

    /// Applies the formula to a tile.
    ///
    /// # Safety
    /// There must be as many operands as the formula has, each valid for `tile` in the kernel's dtypes.
    /// An output may coincide with an input, but not otherwise overlap any operand.
    #[inline]
    pub unsafe fn run(&self, inputs: &[Rows], outputs: &[Rows], tile: Tile, params: &Params) {
        debug_assert_eq!((inputs.len(), outputs.len()), (self.inputs.into(), self.outputs.into()));
        let follows_on = |rows: &Rows, dtype: DType| {
            rows.stride == if rows.repeats { 0 } else { (tile.cols * dtype.size()) as isize }
        };
        let one_run = tile.rows == 1
            || inputs.iter().all(|rows| follows_on(rows, self.input))
                && outputs.iter().all(|rows| follows_on(rows, self.output));
        let tile = if one_run { Tile::row(tile.len()) } else { tile };
        for row in 0..tile.rows {
            // SAFETY: this row of every operand holds `tile.cols` elements.
            unsafe { self.run_row(inputs, outputs, row, tile.cols, params) };
        }
    }

    /// Applies the formula to the first `len` elements of one row.
    ///
    /// # Safety
    /// As for [`Self::run`].
    #[inline(always)]
    pub unsafe fn run_row(&self, inputs: &[Rows], outputs: &[Rows], row: usize, len: usize, params: &Params) {
        let (in_size, out_size) = (self.input.size(), self.output.size());
        let mut job = Chunks {
            inputs: [MaybeUninit::uninit(); _],
            outputs: [MaybeUninit::uninit(); _],
            count: 1,
            streams: false,
            params,
        };

        // A ragged end is computed as a whole chunk, padded or reaching back over its neighbour. That
        // happens first and off to the side, while an in-place call's inputs are still intact.
        let (mut padded, mut ends) = ([Chunk::UNINIT; MAX_INPUTS], [Chunk::UNINIT; MAX_OUTPUTS]);
        let (ragged, end_start) = (!len.is_multiple_of(LANES), len.saturating_sub(LANES));
        if ragged {
            for ((slot, input), padded) in job.inputs.iter_mut().zip(inputs).zip(&mut padded) {
                let mut from = input.row(row).wrapping_add(if input.repeats { 0 } else { end_start * in_size });
                if len < LANES {
                    padded.0.fill(MaybeUninit::new(0));
                    // SAFETY: the row holds `len` elements, fewer than a chunk does.
                    unsafe { padded.start().copy_from_nonoverlapping(from, len * in_size) };
                    from = padded.start();
                }
                slot.write((from, 0));
            }
            job.outputs.iter_mut().zip(&mut ends).for_each(|(slot, end)| _ = slot.write(end.start()));
            // SAFETY: every pointer now covers one chunk.
            unsafe { (self.chunks)(&job) };
        }
        let mut run_chunks = |first: usize, count: usize, streams: bool| {
            for (slot, input) in job.inputs.iter_mut().zip(inputs) {
                let step = if input.repeats { 0 } else { in_size };
                slot.write((input.row(row).wrapping_add(first * step), LANES * step));
            }
            for (slot, output) in job.outputs.iter_mut().zip(outputs) {
                slot.write(output.row(row).wrapping_add(first * out_size));
            }
            (job.count, job.streams) = (count, streams);
            // SAFETY: called with chunks that the rows hold.
            unsafe { (self.chunks)(&job) };
        };
        let to_line = outputs[0].row(row).addr().wrapping_neg() % CACHE_LINE;
        if outputs[0].streams
            && outputs.len() == 1
            && out_size > 1
            && len >= STREAMED_RUN
            && to_line.is_multiple_of(out_size)
        {
            // No input is an output, so the chunks at each end may overlap the aligned ones between them.
            let first = to_line / out_size;
            run_chunks(0, usize::from(first > 0), false);
            run_chunks(first, (len - first) / LANES, true);
            run_chunks(len - LANES, usize::from(first > 0), false);
        } else if len >= LANES {
            run_chunks(0, len / LANES, false);
        }
        for (output, end) in outputs.iter().zip(&mut ends).filter(|_| ragged) {
            // SAFETY: these are the last elements of the row.
            unsafe {
                output
                    .row(row)
                    .add(end_start * out_size)
                    .copy_from_nonoverlapping(end.start(), (len - end_start) * out_size)
            };
        }
    }
}

/// The routine is a pair that starts with the formula, so that it is compiled with the formula's module.
struct Loop<const IN: usize, const OUT: usize>;

impl<const IN: usize, const OUT: usize> Loop<IN, OUT> {
    #[inline(always)]
    fn compute<L: Lanewise<IN, OUT>, I: Isa, const SHORTCUT: bool>(
        loaded: [[Input<L, IN, OUT>; LANES]; IN],
        params: [L::Param; MAX_PARAMS],
    ) -> [[Output<L, IN, OUT>; LANES]; OUT] {
        let mut results = [[Primitive::ZERO; LANES]; OUT];
        for lane in 0..LANES {
            let mut arguments = [Primitive::ZERO; IN];
            for operand in 0..IN {
                arguments[operand] = loaded[operand][lane];
            }
            let values = if SHORTCUT { L::shortcut::<I>(arguments, params) } else { L::apply::<I>(arguments, params) };
            for operand in 0..OUT {
                results[operand][lane] = values[operand];
            }
        }
        results
    }
}

impl<L: Lanewise<IN, OUT>, const IN: usize, const OUT: usize> Routine<Chunks> for (L, Loop<IN, OUT>) {
    #[inline(always)]
    unsafe fn run<I: Isa>(job: &Chunks) {
        // SAFETY: `run_row` has set the parameters, and a slot for each of the formula's operands.
        let (params, mut inputs, mut outputs) = unsafe {
            (
                (*job.params).read(),
                job.inputs.as_ptr().cast::<[(*const u8, usize); IN]>().read(),
                job.outputs.as_ptr().cast::<[*mut Unaligned<[L::Out; LANES]>; OUT]>().read(),
            )
        };
        let streams = job.streams;
        for _ in 0..job.count {
            let mut loaded = [[Primitive::ZERO; LANES]; IN];
            for operand in 0..IN {
                let (from, step) = inputs[operand];
                // SAFETY: the pointer covers this chunk, and the reference ends before anything is written.
                loaded[operand] = L::In::load::<I, LANES>(unsafe { &*from.cast() });
                inputs[operand].0 = from.wrapping_add(step);
                if L::COST != Cost::Trivial {
                    prefetch_chunk::<L::In>(from, PREFETCH_BYTES);
                } else if streams || size_of::<L::In>() > 2 * size_of::<L::Out>() {
                    prefetch_chunk::<L::In>(from, FAR_PREFETCH_BYTES);
                }
            }
            let mut results = if let Some(bound) = L::SHORTCUT_BOUND
                && loaded[0].iter().fold(true, |within, value| within & (value.abs() <= Primitive::from_f64(bound)))
            {
                Loop::compute::<L, I, true>(loaded, params)
            } else {
                Loop::compute::<L, I, false>(loaded, params)
            };
            if let Some(fallback) = L::FALLBACK
                && results[0].iter().fold(false, |found, value| found | value.is_nan())
            {
                results[0] = redo_nans(loaded[0], results[0], fallback);
            }
            for operand in 0..OUT {
                let (chunk, to) = (L::Out::narrow::<I, LANES>(results[operand]), outputs[operand]);
                // SAFETY: the pointer covers this chunk, which is whole and aligned lines if it is streamed.
                unsafe {
                    if OUT == 1 && size_of_val(&chunk) >= CACHE_LINE && streams {
                        for line in (0..size_of_val(&chunk)).step_by(CACHE_LINE) {
                            I::stream_line(chunk.as_ptr().cast::<u8>().add(line), to.cast::<u8>().add(line));
                        }
                    } else {
                        prefetch_chunk::<L::Out>(to.cast(), PREFETCH_BYTES);
                        to.write(Unaligned(chunk));
                    }
                }
                outputs[operand] = outputs[operand].wrapping_add(1);
            }
        }
    }
}

#[inline(always)]
fn prefetch_chunk<S>(chunk: *const u8, ahead: usize) {
    for line in (0..LANES * size_of::<S>()).step_by(CACHE_LINE) {
        simd::prefetch(chunk.wrapping_add(ahead + line));
    }
}

#[cold]
#[inline(never)]
fn redo_nans<P: Primitive, R: Primitive>(
    inputs: [P; LANES],
    results: [R; LANES],
    fallback: fn(f64) -> f64,
) -> [R; LANES] {
    std::array::from_fn(|lane| {
        if results[lane].is_nan() { R::from_f64(fallback(inputs[lane].convert())) } else { results[lane] }
    })
}
