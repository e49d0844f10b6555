package org.ndops.nd4j;

import static org.junit.jupiter.api.Assertions.*;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.ndops.NdArray;
import org.ndops.Npy;

class NumpyFilesTest {
    private final INDArray matrix = Nd4j.arange(12).reshape(3, 4);

    @Test
    void anyLayoutComesBack() throws Exception {
        INDArray[] arrays = {
            matrix.dup('f'),
            matrix.getColumn(1),
            matrix.gt(5),
            matrix.castTo(DataType.UINT16),
            Nd4j.scalar(7L),
            Nd4j.zeros(2, 0)
        };
        for (INDArray array : arrays) {
            INDArray loaded = Nd4j.createNpyFromByteArray(Nd4j.toNpyByteArray(array));
            assertArrayEquals(array.shape(), loaded.shape());
            assertEquals(array, loaded);
        }
    }

    @Test
    void readsACompressedArchive(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("arrays.npz");
        Npy.saveArchive(file, Collections.singletonMap("m", NdArray.of(new boolean[] {false, true})), true);
        assertEquals(
                Collections.singletonMap("m", Nd4j.createFromArray(false, true)),
                Nd4j.createFromNpzFile(file.toFile()));
    }

    @Test
    void aDamagedOrMissingFileThrows() throws Exception {
        byte[] cut = Arrays.copyOf(Nd4j.toNpyByteArray(Nd4j.ones(1000)), 200);
        BackendTest.assertRefused(() -> Nd4j.createNpyFromByteArray(cut), "4000");
        BackendTest.assertRefused(() -> Nd4j.createFromNpyFile(new File("absent.npy")), "absent.npy");
    }
}
