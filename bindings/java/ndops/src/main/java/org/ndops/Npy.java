package org.ndops;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.ndops.internal.Frame;

/**
 * NumPy's npy and npz files. A file that cannot be read or written throws {@link NdopsException} with the cause, and a
 * save that fails leaves any old file whole.
 */
public final class Npy {
    private Npy() {}

    /**
     * Reads an npy file.
     *
     * @param file the file
     * @return a new array, to be closed
     */
    public static NdArray load(Path file) {
        return new NdArray(Abi.ndops_npy_load(Frame.open().path(file)));
    }

    /**
     * Writes an npy file, as {@code numpy.save} does.
     *
     * @param file the file, which is replaced if it exists
     * @param array the array
     */
    public static void save(Path file, NdArray array) {
        array.using(handle -> Abi.ndops_npy_save(Frame.open().path(file), handle));
    }

    /**
     * Reads an npz file, compressed or not.
     *
     * @param file the file
     * @return new arrays, to be closed, by name and in the file's order
     */
    public static Map<String, NdArray> loadArchive(Path file) {
        Map<String, NdArray> arrays = new LinkedHashMap<>();
        long archive = Abi.ndops_npz_open(Frame.open().path(file));
        try {
            for (int index = 0; index < Abi.ndops_npz_count(archive); index++) {
                long name = Abi.ndops_npz_name(archive, index);
                arrays.put(Memory.string(name), new NdArray(Abi.ndops_npz_load(archive, name)));
            }
            return arrays;
        } catch (RuntimeException failure) {
            arrays.values().forEach(NdArray::close);
            throw failure;
        } finally {
            Abi.ndops_npz_close(archive);
        }
    }

    /**
     * Writes an npz file, as {@code numpy.savez} or {@code numpy.savez_compressed} does.
     *
     * @param file the file, which is replaced if it exists
     * @param arrays the arrays by name
     * @param compress whether to deflate them
     */
    public static void saveArchive(Path file, Map<String, NdArray> arrays, boolean compress) {
        Map<String, NdArray> fixed = new LinkedHashMap<>(arrays);
        Frame frame = Frame.open();
        long names =
                frame.longs(fixed.keySet().stream().mapToLong(frame::string).toArray());
        try (Borrowed borrowed = new Borrowed(frame, fixed.values().toArray(new NdArray[0]), fixed.size())) {
            Abi.ndops_npz_save(frame.path(file), names, borrowed.table, fixed.size(), compress);
        }
    }
}
