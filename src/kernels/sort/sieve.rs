//! The two passes that narrow a line down to the few keys that may be among its largest.

use crate::kernels::end_of_chunk;
use crate::simd::keys::Key;
use crate::simd::{self, Isa, Routine};
use std::cell::Cell;
use std::marker::PhantomData;

/// Keys are taken this many at a time.
pub const WIDTH: usize = 32;

struct Pass<'a, K> {
    keys: &'a [K],
    step: Cell<Option<Step<'a, K>>>,
}

enum Step<'a, K> {
    Maxima(&'a mut [K]),
    Sift(K, &'a mut Vec<usize>),
}

/// Deals the keys round the groups, whose number is a multiple of [`WIDTH`], and finds the largest in each.
/// A last round that is not full is left out.
pub fn maxima<K: Key>(keys: &[K], groups: &mut [K]) {
    run(keys, Step::Maxima(groups));
}

/// Appends the position of each key that is at least `floor`.
pub fn sift<K: Key>(keys: &[K], floor: K, positions: &mut Vec<usize>) {
    run(keys, Step::Sift(floor, positions));
}

fn run<'a, K: Key>(keys: &'a [K], step: Step<'a, K>) {
    // SAFETY: the routine is safe code, compiled for a level that the CPU has.
    unsafe { simd::compile::<PhantomData<K>, Pass<K>>()(&Pass { keys, step: Cell::new(Some(step)) }) }
}

impl<K: Key> Routine<Pass<'_, K>> for PhantomData<K> {
    #[inline(always)]
    unsafe fn run<I: Isa>(&Pass { keys, ref step }: &Pass<K>) {
        match step.take() {
            Some(Step::Maxima(groups)) => {
                groups.fill(K::LOWEST);
                for round in keys.chunks_exact(groups.len()) {
                    for (held, new) in groups.as_chunks_mut::<WIDTH>().0.iter_mut().zip(round.as_chunks::<WIDTH>().0) {
                        let mut chunk = *held;
                        for lane in 0..WIDTH {
                            chunk[lane] = chunk[lane].max(new[lane]);
                        }
                        *held = chunk;
                        end_of_chunk();
                    }
                }
            }
            Some(Step::Sift(floor, positions)) => {
                let (chunks, rest) = keys.as_chunks::<WIDTH>();
                for (index, chunk) in chunks.iter().enumerate() {
                    let mut passed = 0u32;
                    for (lane, &key) in chunk.iter().enumerate() {
                        passed |= u32::from(key >= floor) << lane;
                    }
                    while passed != 0 {
                        positions.push(index * WIDTH + passed.trailing_zeros() as usize);
                        passed &= passed - 1;
                    }
                }
                positions.extend((keys.len() - rest.len()..keys.len()).filter(|&position| keys[position] >= floor));
            }
            None => {}
        }
    }
}
