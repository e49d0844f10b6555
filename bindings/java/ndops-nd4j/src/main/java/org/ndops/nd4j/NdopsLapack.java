package org.ndops.nd4j;

import java.util.stream.IntStream;
import org.nd4j.linalg.api.blas.impl.BaseLapack;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.DynamicCustomOp.DynamicCustomOpsBuilder;
import org.nd4j.linalg.factory.Nd4j;

/** LAPACK's routines as ND4J calls them, on the library's decompositions. Those take any dtype and strides. */
final class NdopsLapack extends BaseLapack {
    @Override
    public void dgetrf(int rows, int columns, INDArray a, INDArray pivots, INDArray status) {
        INDArray[] factors = Nd4j.exec(op("lu", a).build());
        a.assign(factors[0]);
        // LAPACK lists, from 1, the row that each step swapped in; the op lists where each row came from.
        int[] sources = factors[1].data().asInt();
        int[] rowAt = IntStream.range(0, rows).toArray();
        int[] placeOf = rowAt.clone();
        for (int step = 0; step < Math.min(rows, columns); step++) {
            int place = placeOf[sources[step]];
            pivots.data().put(step, place + 1);
            rowAt[place] = rowAt[step];
            placeOf[rowAt[step]] = place;
        }
    }

    @Override
    public void dpotrf(byte triangle, int size, INDArray a, INDArray status) {
        INDArray lower = triangle == 'L' ? a : a.transpose();
        lower.assign(Nd4j.exec(op("cholesky", lower).build())[0]);
    }

    /** ND4J's form leaves Q in a. */
    @Override
    public void dgeqrf(int rows, int columns, INDArray a, INDArray r, INDArray status) {
        if (rows < columns) {
            throw new IllegalArgumentException("geqrf: a has " + rows + " rows; it needs at least " + columns);
        }
        INDArray[] factors = Nd4j.exec(op("qr", a).build());
        a.assign(factors[0]);
        r.assign(factors[1]);
    }

    @Override
    public int dsyev(char job, char triangle, int size, INDArray a, INDArray values) {
        INDArray[] eigen = Nd4j.exec(op("eigh", a)
                .addBooleanArguments(Character.toUpperCase(triangle) == 'L')
                .build());
        values.assign(eigen[0].reshape(values.shape()));
        if (Character.toUpperCase(job) == 'V') {
            a.assign(eigen[1]);
        }
        return 0;
    }

    @Override
    public void dgesvd(
            byte uJob,
            byte vJob,
            int rows,
            int columns,
            INDArray a,
            INDArray values,
            INDArray u,
            INDArray vt,
            INDArray status) {
        // The factor of the longer side is large, and only it differs between the thin and the full form.
        int isFull = (rows > columns ? u : vt) != null ? 1 : 0;
        int hasVectors = u != null || vt != null ? 1 : 0;
        INDArray[] factors = Nd4j.exec(
                op("svd", a).addIntegerArguments(isFull, hasVectors, 0).build());
        values.assign(factors[0].reshape(values.shape()));
        if (u != null) {
            u.assign(factors[1]);
        }
        if (vt != null) {
            vt.assign(factors[2].transpose());
        }
    }

    @Override
    public void sgetrf(int rows, int columns, INDArray a, INDArray pivots, INDArray status) {
        dgetrf(rows, columns, a, pivots, status);
    }

    @Override
    public void spotrf(byte triangle, int size, INDArray a, INDArray status) {
        dpotrf(triangle, size, a, status);
    }

    @Override
    public void sgeqrf(int rows, int columns, INDArray a, INDArray r, INDArray status) {
        dgeqrf(rows, columns, a, r, status);
    }

    @Override
    public int ssyev(char job, char triangle, int size, INDArray a, INDArray values) {
        return dsyev(job, triangle, size, a, values);
    }

    @Override
    public void sgesvd(
            byte uJob,
            byte vJob,
            int rows,
            int columns,
            INDArray a,
            INDArray values,
            INDArray u,
            INDArray vt,
            INDArray status) {
        dgesvd(uJob, vJob, rows, columns, a, values, u, vt, status);
    }

    /** On the stock backend this does nothing at all. */
    @Override
    public void getri(int size, INDArray a, int stride, int[] pivots, INDArray work, int workLength, int status) {
        throw Unsupported.blas("getri");
    }

    private static DynamicCustomOpsBuilder op(String name, INDArray a) {
        return DynamicCustomOp.builder(name).addInputs(a);
    }
}
