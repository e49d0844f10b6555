//! The threshold form of a vector: a header, then `±(index + 1)` for elements that give up one step of their
//! magnitude. An entry of zero stands for none.

use super::inspect::{self, Condition};
use crate::array::{DType, DTypes, Scalar, View, ViewMut, try_vec};
use crate::engine;
use crate::error::Result;
use crate::kernels::formula::formulas;
use crate::kernels::{Combine, Params, select};
use crate::ops::dtypes::rounded;

/// The number of entries, the vector's length, the bits of the step, and a spare word.
pub const HEADER_WORDS: usize = 4;
/// Elements that are tested at once. Encoding stops after the piece that fills the last entry.
const PIECE: usize = 1 << 18;
/// Marks are skipped this many at a time where all are zero.
const RUN: usize = 32;

formulas! {
    MARK: reals = |x; step| select(x >= step, 1.0, select(x <= -step, -1.0, 0.0));
    RESIDUAL: reals = |x; step| select(x >= step, x - step, select(x <= -step, x + step, x));
}

pub struct Header {
    pub entries: usize,
    pub step: f32,
}

impl Header {
    pub fn parse(words: &[i32]) -> Result<Self> {
        let (entries, step) = (words[0], f32::from_bits(words[2] as u32));
        ensure!(entries >= 0, "the header counts {entries} entries; that must not be negative");
        ensure!(step >= 0.0, "the header's step is {step}; it must be at least 0");
        Ok(Self { entries: entries as usize, step })
    }

    pub fn words(&self, len: usize, kind: i32) -> [i32; HEADER_WORDS] {
        [self.entries as i32, len as i32, self.step.to_bits() as i32, kind]
    }
}

pub fn check_dtype(dtype: DType) -> Result {
    const { DTypes::of(&[DType::F16, DType::F32, DType::F64]) }.check("the vector of a threshold form", dtype)
}

/// How many elements an encoding with this step would take.
pub fn estimate(x: &View, step: f32) -> Result<i64> {
    DTypes::FLOATS.check("x", x.dtype)?;
    inspect::count(x, Condition::MagnitudeAtLeast, rounded(step.into(), x.dtype))
}

/// Fills `form` from the first elements of `x` whose magnitude reaches the step, and takes the step from them.
pub fn encode(x: &ViewMut, header: &Header, form: &ViewMut) -> Result {
    let Ok(len) = i32::try_from(x.len()) else {
        bail!("the length is {}; a threshold form holds at most {}", x.len(), i32::MAX)
    };
    let (mark, residual) = ((MARK.kernel)(x.dtype), (RESIDUAL.kernel)(x.dtype));
    let step = Params::new(&mark, [rounded(header.step.into(), x.dtype).into()]);
    let (mut entries, mut marks) =
        (try_vec::<i32>(header.entries.min(x.len()))?, engine::filled(0i8, x.len().min(PIECE))?);

    for start in (0..x.len()).step_by(PIECE) {
        let room = header.entries - entries.len();
        if room == 0 {
            break;
        }
        let piece = x.narrow(0, start..x.len().min(start + PIECE));
        let marks = &mut marks[..piece.len()];
        engine::map(&mark, &step, &[piece.as_input()], &[&ViewMut::of_mut_slice(marks)])?;
        let mut taken = 0;
        for (position, sign) in marked(marks).take(room) {
            taken = position + 1;
            entries.push(i32::from(sign) * (start + taken) as i32);
        }
        let taken = piece.narrow(0, 0..taken);
        engine::map(&residual, &step, &[taken.as_input()], &[&taken])?;
    }
    let end = HEADER_WORDS + entries.len();
    engine::fill(Scalar::Signed(len.into()), &form.narrow(0, 1..2))?;
    engine::copy(&View::of_slice(&entries), &form.narrow(0, HEADER_WORDS..end))?;
    engine::fill(Scalar::Signed(0), &form.narrow(0, end..form.len()))
}

/// The position and value of each mark that is not zero.
fn marked(marks: &[i8]) -> impl Iterator<Item = (usize, i8)> {
    let runs = (0..).step_by(RUN).zip(marks.chunks(RUN));
    runs.filter(|(_, run)| run.iter().fold(0, |any, mark| any | mark) != 0)
        .flat_map(|(start, run)| (start..).zip(run.iter().copied()))
        .filter(|&(_, mark)| mark != 0)
}

/// Sets the vector `z` to `x` plus each entry's signed step. In place this costs the entries, not the vector.
pub fn decode(header: &Header, entries: &[i32], x: &View, z: &ViewMut) -> Result {
    let (len, step) = (z.len(), rounded(header.step.into(), z.dtype));
    let (mut positions, mut steps) = (try_vec(entries.len())?, try_vec(entries.len())?);
    for &entry in entries.iter().filter(|&&entry| entry != 0) {
        ensure!(
            entry.unsigned_abs() as usize <= len,
            "an entry is {entry}; its magnitude must be at most the length, {len}"
        );
        positions.push(entry.unsigned_abs() - 1);
        steps.push(if entry > 0 { step } else { -step } as f32);
    }
    let positions = View::of_slice(&positions).with_unit_axes(&[steps.len(), 1]);
    engine::scatter(Combine::Add, x, &positions, &View::of_slice(&steps), z)
}
