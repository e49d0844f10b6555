//! The families, and their rules for dtypes.

use crate::array::{DType, DTypes};
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Broadcast,
    BroadcastBool,
    Pairwise,
    PairwiseBool,
    Scalar,
    ScalarBool,
    TransformFloat,
    TransformSame,
    TransformBool,
    TransformStrict,
    TransformAny,
    ReduceFloat,
    ReduceSame,
    ReduceBool,
    ReduceLong,
    IndexReduce,
    Reduce3,
    SummaryStats,
}

use Family::*;

impl Family {
    pub(super) const COUNT: usize = SummaryStats as usize + 1;

    #[inline(always)]
    pub(super) fn check_dtypes(self, x: DType, y: Option<DType>, z: DType) -> Result {
        let results = match self {
            Broadcast | Pairwise | Scalar | TransformSame | TransformAny | ReduceSame => DTypes::VALUES,
            BroadcastBool | PairwiseBool | ScalarBool | TransformBool | ReduceBool => DTypes::BOOL,
            TransformFloat | TransformStrict | ReduceFloat | Reduce3 | SummaryStats => DTypes::FLOATS,
            ReduceLong => const { DTypes::of(&[DType::I64, DType::U64]) },
            IndexReduce => DTypes::INDICES,
        };
        (if self == TransformStrict { DTypes::FLOATS } else { DTypes::VALUES }).check("x", x)?;
        y.map_or(Ok(()), |y| DTypes::VALUES.check("y", y))?;
        results.check("z", z)?;

        // The mixes that libnd4j refuses. It reinterprets the bytes of the others, which here convert.
        if let (Scalar | ScalarBool | PairwiseBool, Some(y)) = (self, y) {
            ensure!(y == x, "y has dtype {y}; it must be {x}, as x is");
        }
        ensure!(self != Scalar || z == x, "z has dtype {z}; it must be {x}, as x is");
        Ok(())
    }

    /// The dtype in which the caller stores `extraParams`.
    pub(super) fn extras_dtype(self, x: DType, z: DType) -> DType {
        if matches!(self, Pairwise | Scalar | TransformFloat | ReduceFloat | Reduce3 | SummaryStats) { z } else { x }
    }
}
