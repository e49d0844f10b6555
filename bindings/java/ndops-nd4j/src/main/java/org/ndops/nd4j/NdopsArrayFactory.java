package org.ndops.nd4j;

import java.io.File;
import java.util.Map;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.cpu.nativecpu.CpuNDArrayFactory;

/** ND4J's CPU factory, with BLAS, LAPACK and NumPy's files from ndops. */
public final class NdopsArrayFactory extends CpuNDArrayFactory {
    public NdopsArrayFactory(DataType dtype, char order) {
        super(dtype, order);
    }

    @Override
    public void createBlas() {
        blas = new NdopsBlas();
    }

    @Override
    public void createLevel1() {
        level1 = new VectorBlas();
    }

    @Override
    public void createLevel2() {
        level2 = new VectorMatrixBlas();
    }

    @Override
    public void createLevel3() {
        level3 = new MatrixBlas();
    }

    @Override
    public void createLapack() {
        lapack = new NdopsLapack();
    }

    @Override
    public Pointer convertToNumpy(INDArray array) {
        return NumpyFiles.encode(array);
    }

    /** The length of the image is checked if the pointer has a limit. */
    @Override
    public INDArray createFromNpyPointer(Pointer image) {
        return image.limit() > 0 ? NumpyFiles.decode(image) : super.createFromNpyPointer(image);
    }

    @Override
    public INDArray createFromNpyFile(File file) {
        return NumpyFiles.load(file);
    }

    @Override
    public Map<String, INDArray> createFromNpzFile(File file) {
        return NumpyFiles.loadArchive(file);
    }
}
