package org.ndops.nd4j;

import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dimensionalityreduction.PCA;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.inverse.InvertMatrix;
import org.nd4j.linalg.ops.transforms.Transforms;

class LapackTest {
    @Test
    void projectsPointsOntoTheirLine() {
        INDArray points = Nd4j.createFromArray(new double[][] {{1, 1}, {4, 5}, {10, 13}});
        INDArray distances = Transforms.abs(PCA.pca(points, 1, true));
        assertArrayEquals(new double[] {20 / 3., 5 / 3., 25 / 3.}, distances.toDoubleVector(), 1e-12);
    }

    @Test
    void refusesToInvertASingularMatrix() {
        INDArray singular = Nd4j.createFromArray(new double[][] {{1, 2}, {2, 4}});
        BackendTest.assertRefused(() -> InvertMatrix.invert(singular, false), "singular");
    }
}
