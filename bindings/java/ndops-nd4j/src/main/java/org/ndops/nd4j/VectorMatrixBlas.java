package org.ndops.nd4j;

import org.nd4j.linalg.api.blas.Level2;
import org.nd4j.linalg.api.ndarray.INDArray;

/** BLAS level 2. */
final class VectorMatrixBlas implements Level2 {
    /** As on the stock backend, the flags are ignored: the arrays know their own layouts. */
    @Override
    public void gemv(char order, char transpose, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        MatrixBlas.multiply(alpha, a, x, beta, y);
    }

    @Override
    public void ger(char order, double alpha, INDArray x, INDArray y, INDArray a) {
        MatrixBlas.multiply(alpha, x.reshape(x.length(), 1), y.reshape(1, y.length()), 1, a);
    }

    @Override
    public void gbmv(
            char order,
            char transpose,
            int below,
            int above,
            double alpha,
            INDArray a,
            INDArray x,
            double beta,
            INDArray y) {
        throw Unsupported.blas("gbmv");
    }

    @Override
    public void sbmv(char order, char triangle, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        throw Unsupported.blas("sbmv");
    }

    @Override
    public void spmv(char order, char triangle, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        throw Unsupported.blas("spmv");
    }

    @Override
    public void symv(char order, char triangle, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        throw Unsupported.blas("symv");
    }

    @Override
    public void spr(char order, char triangle, double alpha, INDArray x, INDArray a) {
        throw Unsupported.blas("spr");
    }

    @Override
    public void syr(char order, char triangle, int length, double alpha, INDArray x, INDArray a) {
        throw Unsupported.blas("syr");
    }

    @Override
    public void spr2(char order, char triangle, double alpha, INDArray x, INDArray y, INDArray a) {
        throw Unsupported.blas("spr2");
    }

    @Override
    public void syr2(char order, char triangle, double alpha, INDArray x, INDArray y, INDArray a) {
        throw Unsupported.blas("syr2");
    }

    @Override
    public void tbmv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
        throw Unsupported.blas("tbmv");
    }

    @Override
    public void tbsv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
        throw Unsupported.blas("tbsv");
    }

    @Override
    public void tpmv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
        throw Unsupported.blas("tpmv");
    }

    @Override
    public void tpsv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
        throw Unsupported.blas("tpsv");
    }

    @Override
    public void trmv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
        throw Unsupported.blas("trmv");
    }

    @Override
    public void trsv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
        throw Unsupported.blas("trsv");
    }
}
