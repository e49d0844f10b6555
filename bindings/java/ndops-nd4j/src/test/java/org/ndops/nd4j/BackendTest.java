package org.ndops.nd4j;

import static org.junit.jupiter.api.Assertions.*;

import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate;
import org.nd4j.linalg.cpu.nativecpu.ops.CpuOpContext;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.NativeOpsHolder;
import org.ndops.Ndops;
import org.ndops.NdopsException;

class BackendTest {
    /** ND4J wraps some exceptions in its own. */
    static void assertRefused(Executable call, String... words) {
        Throwable cause = assertThrows(RuntimeException.class, call);
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        for (String word : words) {
            assertTrue(cause.getMessage().contains(word), cause.getMessage());
        }
        assertEquals(3, Nd4j.scalar(1).add(2).getInt(0));
    }

    @Test
    void isChosenAndHasNoRivalOnTheClassPath() {
        assertInstanceOf(NdopsBackend.class, Nd4j.getBackend());
        assertEquals("CPU", Nd4j.getExecutioner().getEnvironmentInformation().get("backend"));
        assertThrows(ClassNotFoundException.class, () -> Class.forName("org.bytedeco.openblas.global.openblas"));
        assertNull(getClass().getResource("/org/nd4j/linalg/cpu/nativecpu/bindings/linux-x86_64/libnd4jcpu.so"));
    }

    @Test
    void keepsTheLibrarysThreadCountUntilAsked() {
        int configured = Integer.parseInt(System.getenv("NDOPS_NUM_THREADS"));
        assertEquals(configured, Nd4j.factory().blas().getMaxThreads());
        Nd4j.getEnvironment().setMaxThreads(5);
        assertEquals(5, Ndops.threads());
        Nd4j.factory().blas().setMaxThreads(configured);
        assertEquals(configured, Nd4j.getEnvironment().maxThreads());
    }

    @Test
    void aBadShapeThrows() {
        INDArray output = Nd4j.zeros(2, 5000);
        assertRefused(() -> Nd4j.concat(0, Nd4j.ones(1, 5000), Nd4j.ones(1, 2)), "concat", "[1, 2]", "5000");
        assertRefused(
                () -> Nd4j.exec(op("matmul", Nd4j.ones(2, 3), Nd4j.ones(4, 5000))
                        .addOutputs(output)
                        .build()),
                "[4, 5000]");
        assertRefused(() -> output.assign(Nd4j.ones(3, 5000)), "15000");
        assertEquals(0.0, output.sumNumber());
    }

    @Test
    @SuppressWarnings("deprecation")
    void aBadIndexThrows() {
        INDArray matrix = Nd4j.ones(4, 2);
        assertRefused(
                () -> Nd4j.exec(op("gather", matrix, Nd4j.createFromArray(1, -9))
                        .addIntegerArguments(0)
                        .build()),
                "-9",
                "4");
        assertRefused(() -> Nd4j.factory().pullRows(matrix, 1, new int[] {0, 700}), "700");
        assertRefused(() -> Nd4j.sort(matrix, 5, true), "5");
        assertRefused(
                () -> Nd4j.scatterUpdate(
                        ScatterUpdate.UpdateOp.ADD, matrix, Nd4j.createFromArray(0, 700), Nd4j.ones(2, 2), 1),
                "700");
    }

    @Test
    void aViewPastItsBufferThrows() {
        INDArray overlong =
                Nd4j.create(Nd4j.createBuffer(new float[6]), new long[] {2, 3}, new long[] {1000, 1}, 0, 'c');
        assertThrows(NdopsException.class, overlong::sumNumber);
    }

    @Test
    void runsEitherKindOfContextAgainAndAgain() {
        CustomOp add = DynamicCustomOp.builder("add").build();
        for (OpContext context : new OpContext[] {Nd4j.getExecutioner().buildContext(), new CpuOpContext()}) {
            INDArray total = Nd4j.zeros(2);
            context.setInputArrays(total, Nd4j.ones(2));
            context.setOutputArrays(total);
            NativeOpsHolder.getInstance()
                    .getDeviceNativeOps()
                    .execCustomOp2(null, add.opHash(), context.contextPointer());
            assertEquals(Nd4j.createFromArray(2f, 2f), Nd4j.exec(add, context)[0]);
        }
    }

    @Test
    void largeDroppedArraysAreCollectedAtJavaCppsLimit() {
        for (long bytes = 0; bytes < 3 * Pointer.maxPhysicalBytes(); bytes += 64 << 20) {
            Nd4j.ones(DataType.INT8, 64 << 20);
            assertTrue(Pointer.physicalBytes() < Pointer.maxPhysicalBytes() + (256 << 20));
        }
    }

    private static DynamicCustomOp.DynamicCustomOpsBuilder op(String name, INDArray... inputs) {
        return DynamicCustomOp.builder(name).addInputs(inputs);
    }
}
