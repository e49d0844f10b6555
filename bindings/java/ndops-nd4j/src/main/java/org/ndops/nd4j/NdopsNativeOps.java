package org.ndops.nd4j;

import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicLong;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.nativeblas.OpaqueDataBuffer;

/** The C ABI as ND4J declares it. A failed call throws at once, because ND4J often forgets to ask for the error. */
@SuppressWarnings("rawtypes")
public final class NdopsNativeOps extends ForwardingNativeOps {
    private static final long BYTES_BETWEEN_CHECKS = 16 << 20;

    private final AtomicLong uncheckedBytes = new AtomicLong();
    private boolean isStarting;

    @Override
    public void initializeDevicesAndFunctions() {
        isStarting = true;
    }

    /** ND4J starts by asking for all the host's cores. The library's own default also obeys CPU quotas. */
    @Override
    public void setOmpNumThreads(int count) {
        if (!isStarting) {
            super.setOmpNumThreads(count);
        }
        isStarting = false;
    }

    /**
     * ND4J frees buffers only after a garbage collection, and what forces one is that JavaCPP checks the process's
     * size whenever it allocates. This backend seldom makes it allocate, so it does that here on purpose.
     */
    @Override
    public OpaqueDataBuffer allocateDataBuffer(long elements, int dtype, boolean both) {
        if (uncheckedBytes.addAndGet(elements * Math.max(DataType.fromInt(dtype).width(), 1)) > BYTES_BETWEEN_CHECKS) {
            uncheckedBytes.set(0);
            new BytePointer(1).close();
        }
        return super.allocateDataBuffer(elements, dtype, both);
    }

    /** ND4J's paths have a limit, and no closing zero. */
    @Override
    public Pointer numpyFromFile(BytePointer path) {
        return numpyFromFile(text(path));
    }

    @Override
    public Pointer mapFromNpzFile(BytePointer path) {
        return mapFromNpzFile(text(path));
    }

    @Override
    public int execCustomOpWithScope(
            PointerPointer extra,
            Pointer state,
            long hash,
            long[] scopes,
            int scopeCount,
            PointerPointer inputs,
            PointerPointer inputShapes,
            int inputCount,
            PointerPointer outputs,
            PointerPointer outputShapes,
            int outputCount) {
        return execCustomOpWithScope(
                extra,
                state,
                hash,
                new LongPointer(scopes),
                scopeCount,
                inputs,
                inputShapes,
                inputCount,
                outputs,
                outputShapes,
                outputCount);
    }

    private static String text(BytePointer bytes) {
        return bytes.getString(StandardCharsets.UTF_8);
    }
}
