#include "support/legacy_op.h"

namespace legacy {

void pairwiseTransform(int op, Operand x, Operand y, Operand z, void *extra) {
    execPairwiseTransform(junk<void *>(), op, SPREAD(x), SPREAD(y), SPREAD(z), extra);
}

void pairwiseTransformBool(int op, Operand x, Operand y, Operand z, void *extra) {
    execPairwiseTransformBool(junk<void *>(), op, SPREAD(x), SPREAD(y), SPREAD(z), extra);
}

void broadcast(int op, Operand x, Operand y, Operand z, Operand axes) {
    execBroadcast(junk<void *>(), op, SPREAD(x), SPREAD(y), SPREAD(z), SPREAD(axes));
}

void broadcastBool(int op, Operand x, Operand y, Operand z, Operand axes, void *extra) {
    execBroadcastBool(junk<void *>(), op, SPREAD(x), SPREAD(y), SPREAD(z), extra, SPREAD(axes));
}

void scalar(int op, Operand x, Operand y, Operand z, void *extra) {
    execScalar(junk<void *>(), op, SPREAD(x), SPREAD(z), SPREAD(y), extra);
}

void scalarBool(int op, Operand x, Operand y, Operand z, void *extra) {
    execScalarBool(junk<void *>(), op, SPREAD(x), SPREAD(z), SPREAD(y), extra);
}

void scalarTad(int op, Operand x, Operand y, Operand z, Operand axes, void *extra) {
    execScalarTad(junk<void *>(), op, SPREAD(x), SPREAD(z), SPREAD(y), extra, SPREAD(axes), nullptr,
                  nullptr, nullptr, nullptr);
}

void scalarBoolTad(int op, Operand x, Operand y, Operand z, Operand axes, void *extra) {
    execScalarBoolTad(junk<void *>(), op, SPREAD(x), SPREAD(z), SPREAD(y), extra, SPREAD(axes),
                      nullptr, nullptr, nullptr, nullptr);
}

void transformAny(int op, Operand x, Operand z, void *extra) {
    execTransformAny(junk<void *>(), op, SPREAD(x), SPREAD(z), extra);
}

void transformBool(int op, Operand x, Operand z, void *extra) {
    execTransformBool(junk<void *>(), op, SPREAD(x), SPREAD(z), extra);
}

void transformFloat(int op, Operand x, Operand z, void *extra) {
    execTransformFloat(junk<void *>(), op, SPREAD(x), SPREAD(z), extra);
}

void transformSame(int op, Operand x, Operand z, void *extra) {
    execTransformSame(junk<void *>(), op, SPREAD(x), SPREAD(z), extra);
}

void transformStrict(int op, Operand x, Operand z, void *extra) {
    execTransformStrict(junk<void *>(), op, SPREAD(x), SPREAD(z), extra);
}

void reduceBool(int op, Operand x, Operand z, void *extra) {
    execReduceBool(junk<void *>(), op, SPREAD(x), extra, SPREAD(z));
}

void reduceFloat(int op, Operand x, Operand z, void *extra) {
    execReduceFloat(junk<void *>(), op, SPREAD(x), extra, SPREAD(z));
}

void reduceLong(int op, Operand x, Operand z, void *extra) {
    execReduceLong(junk<void *>(), op, SPREAD(x), extra, SPREAD(z));
}

void reduceSame(int op, Operand x, Operand z, void *extra) {
    execReduceSame(junk<void *>(), op, SPREAD(x), extra, SPREAD(z));
}

void reduceBool2(int op, Operand x, Operand z, Operand axes, void *extra) {
    execReduceBool2(junk<void *>(), op, SPREAD(x), extra, SPREAD(z), SPREAD(axes));
}

void reduceFloat2(int op, Operand x, Operand z, Operand axes, void *extra) {
    execReduceFloat2(junk<void *>(), op, SPREAD(x), extra, SPREAD(z), SPREAD(axes));
}

void reduceLong2(int op, Operand x, Operand z, Operand axes, void *extra) {
    execReduceLong2(junk<void *>(), op, SPREAD(x), extra, SPREAD(z), SPREAD(axes));
}

void reduceSame2(int op, Operand x, Operand z, Operand axes, void *extra) {
    execReduceSame2(junk<void *>(), op, SPREAD(x), extra, SPREAD(z), SPREAD(axes));
}

void indexReduceScalar(int op, Operand x, Operand z, void *extra) {
    execIndexReduceScalar(junk<void *>(), op, SPREAD(x), extra, SPREAD(z));
}

void indexReduce(int op, Operand x, Operand z, Operand axes, void *extra) {
    execIndexReduce(junk<void *>(), op, SPREAD(x), extra, SPREAD(z), SPREAD(axes));
}

void reduce3(int op, Operand x, Operand y, Operand z, void *extra) {
    execReduce3(junk<void *>(), op, SPREAD(x), extra, SPREAD(y), SPREAD(z));
}

void reduce3Scalar(int op, Operand x, Operand y, Operand z, void *extra) {
    execReduce3Scalar(junk<void *>(), op, SPREAD(x), extra, SPREAD(y), SPREAD(z));
}

void reduce3Tad(int op, Operand x, Operand y, Operand z, Operand axes, void *extra) {
    execReduce3Tad(junk<void *>(), op, SPREAD(x), extra, SPREAD(y), SPREAD(z), SPREAD(axes),
                   nullptr, nullptr, nullptr, nullptr);
}

void reduce3All(int op, Operand x, Operand y, Operand z, Operand axes, void *extra) {
    execReduce3All(junk<void *>(), op, SPREAD(x), extra, SPREAD(y), SPREAD(z), SPREAD(axes),
                   nullptr, nullptr, nullptr, nullptr);
}

void summaryStats(int op, Operand x, Operand z, bool biasCorrected, void *extra) {
    execSummaryStats(junk<void *>(), op, SPREAD(x), extra, SPREAD(z), biasCorrected);
}

void summaryStatsScalar(int op, Operand x, Operand z, bool biasCorrected, void *extra) {
    execSummaryStatsScalar(junk<void *>(), op, SPREAD(x), extra, SPREAD(z), biasCorrected);
}

void summaryStatsTad(int op, Operand x, Operand z, Operand axes, bool biasCorrected, void *extra) {
    execSummaryStatsTad(junk<void *>(), op, SPREAD(x), extra, SPREAD(z), SPREAD(axes),
                        biasCorrected, nullptr, nullptr);
}

}  // namespace legacy
