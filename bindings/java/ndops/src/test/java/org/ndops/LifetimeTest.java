package org.ndops;

import static org.junit.jupiter.api.Assertions.*;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LifetimeTest {
    private static ByteBuffer direct(int bytes) {
        return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
    }

    private static boolean isCollected(WeakReference<?> reference, int tries) throws InterruptedException {
        for (int tried = 0; tried < tries && reference.get() != null; tried++) {
            System.gc();
            Thread.sleep(10);
        }
        return reference.get() == null;
    }

    @Test
    void aClosedArrayThrowsAndItsViewsLive() {
        NdArray array = NdArray.of(new float[] {1, 2, 3, 4});
        NdArray view = array.slice(0, 2, 4);
        array.close();
        array.close();
        assertThrows(IllegalStateException.class, array::shape);
        assertThrows(IllegalStateException.class, () -> Ops.add(view, array));
        assertThrows(IllegalStateException.class, () -> Ops.Into.abs(array, view));
        assertEquals("closed array", array.toString());
        assertArrayEquals(new float[] {3, 4}, view.toFloatArray());
    }

    @Test
    void wrapsABufferFromItsPosition() {
        FloatBuffer floats = direct(20).asFloatBuffer();
        floats.put(new float[] {9, 1, 2, 3, 4}).position(1);
        NdArray array = NdArray.wrap(floats, 2, 2);
        Ops.Into.add(array, array, array);
        assertEquals(9, floats.get(0));
        assertEquals(8, floats.get(4));
        assertThrows(NdopsException.class, () -> NdArray.wrap(floats.asReadOnlyBuffer(), 4)
                .fill(0));
    }

    @Test
    void refusesBuffersThatItCannotShare() {
        assertThrows(IllegalArgumentException.class, () -> NdArray.wrap(direct(15), DType.FLOAT32, 4));
        assertThrows(IllegalArgumentException.class, () -> NdArray.wrap(FloatBuffer.allocate(4), 4));
        assertThrows(IllegalArgumentException.class, () -> NdArray.wrap(ByteBuffer.allocateDirect(8), DType.INT32, 2));
        assertThrows(
                IllegalStateException.class,
                () -> NdArray.zeros(DType.INT8, 2, 2).transpose().asByteBuffer());
    }

    @Test
    void aViewKeepsAWrappedBufferUntilItIsClosed() throws InterruptedException {
        ByteBuffer buffer = direct(16);
        WeakReference<ByteBuffer> watched = new WeakReference<>(buffer);
        NdArray view;
        try (NdArray array = NdArray.wrap(buffer, DType.INT32, 2, 2)) {
            view = array.transpose();
        }
        buffer = null;
        assertFalse(isCollected(watched, 3));
        view.close();
        assertTrue(isCollected(watched, 1000));
    }

    @Test
    void anAbandonedArrayIsFreed() throws InterruptedException {
        WeakReference<ByteBuffer> watched = abandonAnArrayOver(direct(16));
        assertTrue(isCollected(watched, 1000));
    }

    private static WeakReference<ByteBuffer> abandonAnArrayOver(ByteBuffer buffer) {
        NdArray.wrap(buffer, DType.INT8, 16).asByteBuffer();
        return new WeakReference<>(buffer);
    }

    @Test
    void aBufferOutlivesItsArray() {
        FloatBuffer floats;
        // So large that freeing it would unmap it.
        try (NdArray array = NdArray.zeros(DType.FLOAT32, 1 << 24).fill(3)) {
            floats = array.asByteBuffer().asFloatBuffer();
            floats.put(0, 5);
            assertEquals(5, array.getDouble(0));
        }
        System.gc();
        assertEquals(3, floats.get((1 << 24) - 1));
    }

    @Test
    void closingDuringOpsOnEightThreadsIsSafe() throws Exception {
        NdArray shared = NdArray.zeros(DType.FLOAT32, 1 << 24).fill(1);
        ExecutorService threads = Executors.newFixedThreadPool(8);
        List<Callable<Integer>> tasks = IntStream.range(0, 8)
                .<Callable<Integer>>mapToObj(thread -> () -> {
                    for (int done = 0; ; done++) {
                        if (thread == 0 && done == 3) {
                            shared.close();
                        }
                        try (NdArray sum = Ops.reduceSum(shared)) {
                            assertEquals(1 << 24, sum.getDouble());
                        } catch (IllegalStateException closed) {
                            return done;
                        }
                    }
                })
                .collect(Collectors.toList());
        List<Future<Integer>> counts = threads.invokeAll(tasks);
        threads.shutdown();
        assertEquals(3, counts.get(0).get());
        for (Future<Integer> count : counts) {
            count.get();
        }
    }
}
