package org.ndops.nd4j;

import java.io.File;
import java.util.LinkedHashMap;
import java.util.Map;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;
import org.ndops.Abi;
import org.ndops.Memory;
import org.ndops.internal.Frame;

/** npy and npz through the library's own reader and writer. ND4J's trust a file's header, and mishandle views. */
final class NumpyFiles {
    private NumpyFiles() {}

    static Pointer encode(INDArray array) {
        long handle = array.isEmpty() ? emptyLike(array) : shared(array);
        try {
            BytePointer image = new BytePointer(Abi.ndops_npy_encode(handle, 0, 0));
            Abi.ndops_npy_encode(handle, image.address(), image.capacity());
            Pointers.keepAlive(array);
            return image;
        } finally {
            Abi.ndops_array_delete(handle);
        }
    }

    static INDArray decode(Pointer image) {
        int unit = image.sizeof();
        long handle = Abi.ndops_npy_decode(Pointers.address(image, unit), (image.limit() - image.position()) * unit);
        Pointers.keepAlive(image);
        return consume(handle);
    }

    static INDArray load(File file) {
        return consume(Abi.ndops_npy_load(Frame.open().string(file.getAbsolutePath())));
    }

    static Map<String, INDArray> loadArchive(File file) {
        long archive = Abi.ndops_npz_open(Frame.open().string(file.getAbsolutePath()));
        try {
            Map<String, INDArray> arrays = new LinkedHashMap<>();
            for (int index = 0; index < Abi.ndops_npz_count(archive); index++) {
                long name = Abi.ndops_npz_name(archive, index);
                arrays.put(Memory.string(name), consume(Abi.ndops_npz_load(archive, name)));
            }
            return arrays;
        } finally {
            Abi.ndops_npz_close(archive);
        }
    }

    private static long shared(INDArray array) {
        return Abi.ndops_array_from_buffer(Pointers.bufferOf(array), Pointers.shapeInfoOf(array));
    }

    /** NumPy has no empty array of rank 0. */
    private static long emptyLike(INDArray array) {
        long[] shape = array.rank() == 0 ? new long[] {0} : array.shape();
        return Abi.ndops_array_zeros(
                array.dataType().toInt(), shape.length, Frame.open().longs(shape), (byte) 'c');
    }

    /** Copies a gapless array of the library's into one of ND4J's, and deletes it. */
    private static INDArray consume(long handle) {
        try {
            long[] shapeInfo = new long[Shape.shapeInfoLength(Abi.ndops_array_rank(handle))];
            new LongPointer(Pointers.at(Abi.ndops_array_shape_info(handle))).get(shapeInfo);
            DataType dtype = DataType.fromInt(Abi.ndops_array_dtype(handle));
            INDArray array = Nd4j.createUninitialized(dtype, Shape.shape(shapeInfo), Shape.order(shapeInfo));
            if (!array.isEmpty()) {
                long bytes = array.length() * dtype.width();
                Pointer.memcpy(array.data().addressPointer(), Pointers.at(Abi.ndops_array_data(handle)), bytes);
            }
            return array;
        } finally {
            Abi.ndops_array_delete(handle);
        }
    }
}
