//! The dtypes in which operators are written: those that ONNX allows, and that ONNX Runtime can run on a CPU.

use crate::array::DType::{self, *};
use crate::array::DTypes;

const SINGLE: DTypes = DTypes::of(&[F16, F32]);
const FLOATS: DTypes = DTypes::of(&[F16, F32, F64]);
const COMMON: DTypes = FLOATS.with(DTypes::INDICES);
const BYTES: DTypes = DTypes::of(&[I8, U8]);
const NUMBERS: DTypes = FLOATS.with(DTypes::INTEGERS);
const VALUES: DTypes = NUMBERS.with(DTypes::BOOL);

/// Operators, the opset from which they take some dtypes as their data, and those dtypes.
const SUPPORT: &[(&str, i64, DTypes)] = &[
    ("Acos Acosh Asin Asinh Atan Atanh Cosh Erf Sinh Tan", 11, SINGLE),
    ("Elu HardSigmoid LeakyRelu Selu Softplus Softsign", 11, SINGLE),
    ("AveragePool Conv ConvTranspose Det", 11, SINGLE),
    ("Gelu", 20, SINGLE),
    ("Ceil Cos Exp Floor Log Reciprocal Relu Round Sigmoid Sin Sqrt Tanh", 11, FLOATS),
    ("BatchNormalization Gemm LogSoftmax Max MaxPool Min Mod Pow Softmax", 11, FLOATS),
    ("ReduceL1 ReduceL2 ReduceLogSumExp ReduceMean ReduceSumSquare", 11, FLOATS),
    ("Clip IsNaN", 11, SINGLE),
    ("IsNaN", 13, FLOATS),
    ("IsInf", 11, DTypes::of(&[F32, F64])),
    ("IsInf", 20, FLOATS),
    ("DepthToSpace SpaceToDepth", 13, FLOATS),
    ("LayerNormalization", 17, FLOATS),
    ("Add Div Equal Greater Less MatMul Mul Pad ReduceSum Sub TopK", 11, COMMON),
    ("ReduceMax ReduceMin Where", 11, COMMON),
    ("Clip GreaterOrEqual LessOrEqual Max Min", 12, COMMON),
    ("CumSum", 11, DTypes::of(&[F32, F64, I32, I64])),
    ("CumSum Trilu", 14, COMMON),
    ("ReduceProd", 11, SINGLE),
    ("ReduceProd", 18, FLOATS),
    ("ArgMax ArgMin", 11, SINGLE),
    ("ArgMax ArgMin", 18, COMMON.with(BYTES)),
    ("Neg", 11, COMMON.with(DTypes::of(&[I8]))),
    ("Relu", 14, DTypes::of(&[I8, I32])),
    ("Clip Max Min Pad ReduceMax ReduceMin Where", 18, BYTES),
    ("Abs Mod Sign", 11, NUMBERS),
    ("Add Div Mul Sub", 14, NUMBERS),
    ("Equal Greater GreaterOrEqual Less LessOrEqual", 19, NUMBERS),
    ("BitwiseAnd BitwiseNot BitwiseOr BitwiseXor", 18, DTypes::INTEGERS),
    ("And Equal Not Or Xor", 11, DTypes::BOOL),
    ("ConstantOfShape", 11, DTypes::of(&[I64])),
    ("Expand Size Tile", 11, VALUES),
    ("Cast Concat Flatten Gather GatherND Identity Reshape Shape Slice Split Squeeze Transpose Unsqueeze", 11, VALUES),
    (
        "Cast Concat Flatten Gather GatherND Identity Reshape Shape Slice Split Squeeze Transpose Unsqueeze",
        13,
        DTypes::VALUES,
    ),
];

pub fn is_supported(operator: &str, opset: i64, dtype: DType) -> bool {
    SUPPORT.iter().any(|&(operators, since, dtypes)| {
        opset >= since && dtypes.contains(dtype) && operators.split(' ').any(|each| each == operator)
    })
}
