package org.ndops.nd4j;

import org.nd4j.linalg.api.blas.Level3;
import org.nd4j.linalg.api.blas.params.MMulTranspose;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.executioner.OpExecutionerUtil;
import org.nd4j.linalg.api.ops.impl.reduce.Mmul;
import org.nd4j.linalg.factory.Nd4j;

/** BLAS level 3. */
final class MatrixBlas implements Level3 {
    /** {@code c = alpha * a * b + beta * c}. */
    static void multiply(double alpha, INDArray a, INDArray b, double beta, INDArray c) {
        multiply(alpha, a, b, beta, c, MMulTranspose.allFalse());
    }

    private static void multiply(double alpha, INDArray a, INDArray b, double beta, INDArray c, MMulTranspose flags) {
        Nd4j.exec(new Mmul(a, b, c, alpha, beta, flags));
        OpExecutionerUtil.checkForAny(c);
    }

    /** As on the stock backend, the flags are ignored: the arrays know their own layouts. */
    @Override
    public void gemm(
            char order,
            char transposeA,
            char transposeB,
            double alpha,
            INDArray a,
            INDArray b,
            double beta,
            INDArray c) {
        multiply(alpha, a, b, beta, c);
    }

    @Override
    public void gemm(
            INDArray a, INDArray b, INDArray c, boolean transposeA, boolean transposeB, double alpha, double beta) {
        multiply(
                alpha,
                a,
                b,
                beta,
                c,
                MMulTranspose.builder()
                        .transposeA(transposeA)
                        .transposeB(transposeB)
                        .build());
    }

    @Override
    public void symm(
            char order, char side, char triangle, double alpha, INDArray a, INDArray b, double beta, INDArray c) {
        throw Unsupported.blas("symm");
    }

    @Override
    public void syrk(char order, char triangle, char transpose, double alpha, INDArray a, double beta, INDArray c) {
        throw Unsupported.blas("syrk");
    }

    @Override
    public void syr2k(
            char order, char triangle, char transpose, double alpha, INDArray a, INDArray b, double beta, INDArray c) {
        throw Unsupported.blas("syr2k");
    }

    @Override
    public void trmm(
            char order,
            char side,
            char triangle,
            char transpose,
            char diagonal,
            double alpha,
            INDArray a,
            INDArray b,
            INDArray c) {
        throw Unsupported.blas("trmm");
    }

    @Override
    public void trsm(
            char order, char side, char triangle, char transpose, char diagonal, double alpha, INDArray a, INDArray b) {
        throw Unsupported.blas("trsm");
    }
}
