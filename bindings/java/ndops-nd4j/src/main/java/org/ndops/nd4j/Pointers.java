package org.ndops.nd4j;

import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.cpu.nativecpu.buffer.BaseCpuDataBuffer;

/** Between the objects of JavaCPP and ND4J, and addresses. */
final class Pointers {
    private Pointers() {}

    static long address(Pointer pointer, int elementSize) {
        return pointer == null ? 0 : pointer.address() + pointer.position() * elementSize;
    }

    /** A pointer that owns nothing. */
    static Pointer at(long address) {
        return new PagedPointer(address);
    }

    /** An empty array has no buffer. */
    static long bufferOf(INDArray array) {
        return array.isEmpty()
                ? 0
                : ((BaseCpuDataBuffer) array.data()).getOpaqueDataBuffer().address();
    }

    static long shapeInfoOf(INDArray array) {
        return address(array.shapeInfoDataBuffer().addressPointer(), Long.BYTES);
    }

    /**
     * Keeps an object's native memory from being freed before this point. It is Java 8's {@code reachabilityFence}:
     * HotSpot keeps the argument of a call alive, even if the call is empty.
     */
    static void keepAlive(Object object) {}
}
