//! libnd4j's hash of an array's elements, which is Java's `hashCode` for them.

use crate::ops::dtypes::rounded;
use crate::ops::shape::prelude::*;

/// Each hash of a level covers this many values of the level below.
const BLOCK: usize = 32;

pub const OPS: &[Op] =
    &[Op::new("hashcode", "libnd4j's hash of x. Of more than 32 elements it reads only some.", &Hash)
        .inputs(&[X])
        .outputs(&[Operand::new("z", DTypes::of(&[DType::I64]))])
        .overlap_safe()];

struct Hash;

impl Operator for Hash {
    type Plan = ();

    fn plan(&self, _: &Request, outputs: &mut Outputs) -> Result {
        outputs.push(Output::scalar(DType::I64));
        Ok(())
    }

    fn run(&self, (): &(), call: &Call) -> Result {
        let x = &call.inputs[0];
        // The result is the first hash of the first level that fits in one block.
        let levels = std::iter::successors(Some(x.len()), |len| Some(len.div_ceil(BLOCK))).skip(1);
        let level = levels.take_while(|&len| len > BLOCK).count();
        let hash = engine::read_as(x, &[x.len()], |x| Ok(hash(x, level as u32, 0)))?;
        engine::fill(Scalar::Signed(hash), &call.outputs[0])
    }
}

/// Hash number `index` of a level, where level 0 is over the elements. As in libnd4j, blocks start as far apart as
/// there are blocks.
fn hash(x: &View, level: u32, index: usize) -> i64 {
    let len = x.len().div_ceil(BLOCK.pow(level));
    let start = index.saturating_mul(len.div_ceil(BLOCK)).min(len);
    let block = start..len.min(start + BLOCK);
    let mix = |hash: i64, value: Scalar| hash.wrapping_mul(31).wrapping_add(bits(value, x.dtype));
    match level.checked_sub(1) {
        None => x.narrow(0, block).scalars().fold(1, mix),
        Some(below) => block.map(|index| Scalar::Signed(hash(x, below, index))).fold(1, mix),
    }
}

/// A value converted to `dtype`, and widened to 64 bits: a float by its bits, in at least single precision.
fn bits(value: Scalar, dtype: DType) -> i64 {
    let spare = 64 - 8 * dtype.size();
    match dtype {
        DType::Bool => (value.to::<i64>() != 0).into(),
        DType::F64 => value.to::<f64>().to_bits() as i64,
        _ if dtype.is_float() => ((rounded(value.to::<f32>().into(), dtype) as f32).to_bits() as i32).into(),
        _ if dtype.is_signed_integer() => value.to::<i64>() << spare >> spare,
        _ => (value.to::<u64>() << spare >> spare) as i64,
    }
}
