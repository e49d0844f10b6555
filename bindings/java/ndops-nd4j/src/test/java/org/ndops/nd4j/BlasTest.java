package org.ndops.nd4j;

import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.blas.Level1;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class BlasTest {
    private final Level1 level1 = Nd4j.getBlasWrapper().level1();
    private final INDArray matrix = Nd4j.createFromArray(new double[][] {{3, 1}, {-4, 2}, {0, 5}});
    private final INDArray x = matrix.getColumn(0);
    private final INDArray y = matrix.getColumn(1);

    @Test
    void measuresStridedVectors() {
        assertEquals(-5, level1.dot(3, 1, x, y));
        assertEquals(3, level1.dot(1, 1, x, y));
        assertEquals(-8, level1.dot(2, matrix.data(), 2, 2, matrix.data(), 3, 2));
        assertEquals(5, level1.nrm2(x));
        assertEquals(7, level1.asum(x));
        assertEquals(1, level1.iamax(x));
        assertEquals(2, level1.iamin(x));
        assertEquals(2, level1.iamax(3, matrix.data(), 1, 2));
        assertThrows(IllegalArgumentException.class, () -> level1.dot(4, 1, x, y));
    }

    @Test
    void updatesStridedVectors() {
        level1.axpy(2, 10, x, y);
        level1.swap(x, y);
        level1.scal(1, 2, x);
        assertEquals(Nd4j.createFromArray(new double[][] {{62, 3}, {-38, -4}, {5, 0}}), matrix);
        level1.rot(3, x, y, 0, 1);
        assertEquals(Nd4j.createFromArray(new double[][] {{3, -62}, {-4, 38}, {0, -5}}), matrix);
    }

    @Test
    void addsAnOuterProduct() {
        Nd4j.getBlasWrapper()
                .level2()
                .ger('f', 2, Nd4j.createFromArray(1., 0, 2), Nd4j.createFromArray(1., 10), matrix);
        assertEquals(Nd4j.createFromArray(new double[][] {{5, 21}, {-4, 2}, {4, 45}}), matrix);
    }

    @Test
    void namesWhatItLacks() {
        BackendTest.assertRefused(() -> Nd4j.getBlasWrapper().level2().trsv('f', 'U', 'N', 'N', matrix, x), "trsv");
    }
}
