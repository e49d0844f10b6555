//! Conversions between dtypes: the only kernels that exist for every pair.

use super::element::{Element, with_element};
use super::map::Lanewise;
use super::{Kernel, MAX_PARAMS};
use crate::array::DType;
use crate::simd::Isa;

struct Cast<From, To>(From, To);

impl<From: Element, To: Element> Lanewise<1, 1> for Cast<From, To> {
    type In = From;
    type Out = To;
    type Param = u8;

    #[inline(always)]
    fn apply<I: Isa>([value]: [From::Compute; 1], _: [u8; MAX_PARAMS]) -> [To::Compute; 1] {
        [To::approach(value)]
    }
}

/// `None` if there is nothing to convert.
#[inline]
pub fn kernel(from: DType, to: DType) -> Option<Kernel> {
    (from != to).then(|| convert(from, to))
}

fn convert(from: DType, to: DType) -> Kernel {
    with_element!(from, From => with_element!(to, To => Kernel::of::<Cast<From, To>, 1, 1>()))
}
