// The legacy entry points, with one argument per array, always in the order x, y, z, axes.
// Each passes junk for the device arguments and null for the TAD arguments.
#pragma once

#include "support/array.h"

// Op numbers, by family. The three bool families of binary ops share those of `comparison`.
// clang-format off
namespace broadcast { enum { kAdd = 0, kSubtract = 1, kMultiply = 2 }; }
namespace comparison { enum { kEqualTo = 0, kGreaterThan = 1, kAnd = 7 }; }
namespace pairwise { enum { kAdd = 0, kDivide = 2, kMultiply = 3, kAxpy = 10 }; }
namespace scalar { enum { kAdd = 0, kMultiply = 2 }; }
namespace transform_any { enum { kAssign = 0 }; }
namespace transform_bool { enum { kIsPositive = 6 }; }
namespace transform_float { enum { kSqrt = 1 }; }
namespace transform_same { enum { kSquare = 12, kClipByValue = 19 }; }
namespace transform_strict { enum { kCosine = 22, kExp = 23, kHardTanh = 33 }; }
namespace reduce_bool { enum { kAny = 0, kAll = 1 }; }
namespace reduce_float { enum { kMean = 0, kNorm1 = 2 }; }
namespace reduce_long { enum { kCountNonZero = 0, kMatchCondition = 2 }; }
namespace reduce_same { enum { kSum = 0, kMax = 1, kProd = 3 }; }
namespace reduce3 { enum { kCosineSimilarity = 2, kDot = 3 }; }
namespace index_reduce { enum { kMax = 0, kAbsoluteMax = 2 }; }
namespace summary_stats { enum { kVariance = 0, kStandardDeviation = 1 }; }
// clang-format on

// The three arguments that the ABI takes for each array.
#define SPREAD(operand) Operand(operand).buffer, Operand(operand).info, junk<int64_t>()

namespace legacy {

void pairwiseTransform(int op, Operand x, Operand y, Operand z, void *extra = nullptr);
void pairwiseTransformBool(int op, Operand x, Operand y, Operand z, void *extra = nullptr);
void broadcast(int op, Operand x, Operand y, Operand z, Operand axes);
void broadcastBool(int op, Operand x, Operand y, Operand z, Operand axes, void *extra = nullptr);
void scalar(int op, Operand x, Operand y, Operand z, void *extra = nullptr);
void scalarBool(int op, Operand x, Operand y, Operand z, void *extra = nullptr);
void scalarTad(int op, Operand x, Operand y, Operand z, Operand axes, void *extra = nullptr);
void scalarBoolTad(int op, Operand x, Operand y, Operand z, Operand axes, void *extra = nullptr);
void transformAny(int op, Operand x, Operand z, void *extra = nullptr);
void transformBool(int op, Operand x, Operand z, void *extra = nullptr);
void transformFloat(int op, Operand x, Operand z, void *extra = nullptr);
void transformSame(int op, Operand x, Operand z, void *extra = nullptr);
void transformStrict(int op, Operand x, Operand z, void *extra = nullptr);
void reduceBool(int op, Operand x, Operand z, void *extra = nullptr);
void reduceFloat(int op, Operand x, Operand z, void *extra = nullptr);
void reduceLong(int op, Operand x, Operand z, void *extra = nullptr);
void reduceSame(int op, Operand x, Operand z, void *extra = nullptr);
void reduceBool2(int op, Operand x, Operand z, Operand axes, void *extra = nullptr);
void reduceFloat2(int op, Operand x, Operand z, Operand axes, void *extra = nullptr);
void reduceLong2(int op, Operand x, Operand z, Operand axes, void *extra = nullptr);
void reduceSame2(int op, Operand x, Operand z, Operand axes, void *extra = nullptr);
void indexReduceScalar(int op, Operand x, Operand z, void *extra = nullptr);
void indexReduce(int op, Operand x, Operand z, Operand axes, void *extra = nullptr);
void reduce3(int op, Operand x, Operand y, Operand z, void *extra = nullptr);
void reduce3Scalar(int op, Operand x, Operand y, Operand z, void *extra = nullptr);
void reduce3Tad(int op, Operand x, Operand y, Operand z, Operand axes, void *extra = nullptr);
void reduce3All(int op, Operand x, Operand y, Operand z, Operand axes, void *extra = nullptr);
void summaryStats(int op, Operand x, Operand z, bool biasCorrected, void *extra = nullptr);
void summaryStatsScalar(int op, Operand x, Operand z, bool biasCorrected, void *extra = nullptr);
void summaryStatsTad(int op, Operand x, Operand z, Operand axes, bool biasCorrected,
                     void *extra = nullptr);

}  // namespace legacy
