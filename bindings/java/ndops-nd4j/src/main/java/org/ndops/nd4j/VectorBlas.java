package org.ndops.nd4j;

import org.nd4j.linalg.api.blas.Level1;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.indexaccum.custom.ArgAmax;
import org.nd4j.linalg.api.ops.impl.indexaccum.custom.ArgAmin;
import org.nd4j.linalg.api.ops.impl.reduce3.Dot;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.Axpy;
import org.nd4j.linalg.factory.Nd4j;

/** BLAS level 1, on ops. Unlike BLAS it takes any strides, and cannot run past the end of an array. */
final class VectorBlas implements Level1 {
    @Override
    public double dot(long length, double unused, INDArray x, INDArray y) {
        return Nd4j.getExecutioner()
                .exec(new Dot(flat(first(length, x)), flat(first(length, y))))
                .getDouble(0);
    }

    @Override
    public double dot(long length, DataBuffer x, int xOffset, int xStep, DataBuffer y, int yOffset, int yStep) {
        return dot(length, 1, vector(length, x, xOffset, xStep), vector(length, y, yOffset, yStep));
    }

    @Override
    public double nrm2(INDArray x) {
        return x.norm2Number().doubleValue();
    }

    @Override
    public double asum(INDArray x) {
        return x.norm1Number().doubleValue();
    }

    @Override
    public double asum(long length, DataBuffer x, int offset, int step) {
        return asum(vector(length, x, offset, step));
    }

    @Override
    public int iamax(INDArray x) {
        return Nd4j.exec(new ArgAmax(new INDArray[] {flat(x)}))[0].getInt(0);
    }

    @Override
    public int iamax(long length, INDArray x, int step) {
        return iamax(length, x.data(), 0, step);
    }

    @Override
    public int iamax(long length, DataBuffer x, int offset, int step) {
        return iamax(vector(length, x, offset, step));
    }

    @Override
    public int iamin(INDArray x) {
        return Nd4j.exec(new ArgAmin(new INDArray[] {flat(x)}))[0].getInt(0);
    }

    @Override
    public void swap(INDArray x, INDArray y) {
        INDArray held = x.dup();
        x.assign(y);
        y.assign(held);
    }

    @Override
    public void copy(INDArray x, INDArray y) {
        y.assign(x);
    }

    @Override
    public void copy(long length, DataBuffer x, int xOffset, int xStep, DataBuffer y, int yOffset, int yStep) {
        copy(vector(length, x, xOffset, xStep), vector(length, y, yOffset, yStep));
    }

    @Override
    public void axpy(long length, double alpha, INDArray x, INDArray y) {
        INDArray sums = first(length, y);
        Nd4j.getExecutioner().exec(new Axpy(first(length, x), sums, sums, alpha));
    }

    @Override
    public void axpy(
            long length, double alpha, DataBuffer x, int xOffset, int xStep, DataBuffer y, int yOffset, int yStep) {
        axpy(length, alpha, vector(length, x, xOffset, xStep), vector(length, y, yOffset, yStep));
    }

    @Override
    public void scal(long length, double alpha, INDArray x) {
        first(length, x).muli(alpha);
    }

    @Override
    public void rot(long length, INDArray x, INDArray y, double cosine, double sine) {
        INDArray held = x.dup();
        scal(length, cosine, x);
        axpy(length, sine, y, x);
        scal(length, cosine, y);
        axpy(length, -sine, held, y);
    }

    @Override
    public void rotg(INDArray a, INDArray b, INDArray cosine, INDArray sine) {
        throw Unsupported.blas("rotg");
    }

    @Override
    public void rotmg(INDArray d1, INDArray d2, INDArray b1, double b2, INDArray parameters) {
        throw Unsupported.blas("rotmg");
    }

    @Override
    public boolean supportsDataBufferL1Ops() {
        return true;
    }

    private static INDArray flat(INDArray x) {
        return x.rank() == 1 ? x : x.reshape(x.length());
    }

    /** A view of the first elements. */
    private static INDArray first(long length, INDArray x) {
        if (length == x.length()) {
            return x;
        }
        if (length > x.length() || x.elementWiseStride() < 1) {
            throw new IllegalArgumentException(
                    "an array of " + x.length() + " elements is not a vector of at least " + length);
        }
        return vector(length, x.data(), 0, x.elementWiseStride());
    }

    private static INDArray vector(long length, DataBuffer data, int offset, int step) {
        return Nd4j.create(data, new long[] {length}, new long[] {step}, offset, 'c');
    }
}
