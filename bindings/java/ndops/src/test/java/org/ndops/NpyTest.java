package org.ndops;

import static org.junit.jupiter.api.Assertions.*;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NpyTest {
    @TempDir
    Path folder;

    @Test
    void savesAndLoadsAView() {
        Path file = folder.resolve("a view.npy");
        Npy.save(file, NdArrayTest.counting(2, 3).transpose());
        NdArray loaded = Npy.load(file);
        assertArrayEquals(new long[] {3, 2}, loaded.shape());
        assertArrayEquals(new long[] {0, 3, 1, 4, 2, 5}, loaded.toLongArray());
    }

    @Test
    void savesAndLoadsAnArchive() {
        Map<String, NdArray> arrays = new LinkedHashMap<>();
        arrays.put("z\u00e9", NdArray.of(new boolean[] {false, true}));
        arrays.put("a", NdArray.scalar(DType.FLOAT16, 1.5));
        Npy.saveArchive(folder.resolve("both.npz"), arrays, true);
        assertEquals(
                "{z\u00e9=[false,  true], a=1.5}",
                Npy.loadArchive(folder.resolve("both.npz")).toString());
    }

    @Test
    void namesWhatIsWrongWithAFile() throws IOException {
        Path file = folder.resolve("cut.npy");
        assertTrue(assertThrows(NdopsException.class, () -> Npy.load(file))
                .getMessage()
                .contains("cut.npy"));
        Npy.save(file, NdArrayTest.counting(100));
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 200));
        assertTrue(assertThrows(NdopsException.class, () -> Npy.load(file))
                .getMessage()
                .contains("800"));
    }
}
