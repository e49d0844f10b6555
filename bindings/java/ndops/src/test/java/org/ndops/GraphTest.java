package org.ndops;

import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.*;
import static org.ndops.NdArrayTest.counting;

import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.ndops.Graph.Value;

class GraphTest {
    @TempDir
    Path folder;

    /** The sums of the rows of x * [1, 10]. */
    private static Graph weightedSums() {
        Graph graph = new Graph();
        Value x = graph.input("x", DType.INT64, Graph.ANY, 2);
        Value weights;
        try (NdArray copied = NdArray.of(new long[] {1, 10})) {
            weights = graph.constant(copied);
        }
        Value terms = graph.node("multiply").input(x).input(weights).result();
        graph.output(
                "sums",
                graph.node("reduce_sum")
                        .input(terms)
                        .argument("axes", new long[] {1})
                        .result());
        return graph;
    }

    private static CompiledGraph compiled(Graph source) {
        try (Graph graph = source) {
            return graph.compile();
        }
    }

    private static void assertRefused(String fault, Executable call) {
        String message = assertThrows(NdopsException.class, call).getMessage();
        assertTrue(message.contains(fault), message);
    }

    @Test
    void outlivesItsBuilderAndTakesNewShapes() {
        try (CompiledGraph sums = compiled(weightedSums())) {
            assertArrayEquals(
                    new long[] {10, 32}, sums.run(counting(2, 2)).get(0).toLongArray());
            assertArrayEquals(
                    new long[] {10, 32, 54}, sums.run(counting(3, 2)).get(0).toLongArray());
            assertTrue(sums.describe().contains("\"outputs\":[\"sums\"]"), sums.describe());
        }
    }

    @Test
    void runsIntoAViewOfItsInput() {
        NdArray x = counting(2, 2);
        compiled(weightedSums()).runInto(asList(x), asList(x.index(1, 0)));
        assertArrayEquals(new long[] {10, 1, 32, 3}, x.toLongArray());
    }

    @Test
    void takesEachKindOfArgumentAndSeveralResults() {
        Graph graph = new Graph();
        Value x = graph.node("cast")
                .input(graph.inputOfAnyRank("x", DType.INT64))
                .argument("dtype", DType.FLOAT32)
                .result();
        Value product = graph.node("matmul")
                .inputs(asList(x, x))
                .argument("alpha", 9.0)
                .argument("transpose_y", true)
                .argument("alpha", 0.5)
                .result();
        List<Value> halves =
                graph.node("split").input(product).argument("count", 2).results(2);
        graph.output("second", halves.get(1));
        graph.output("first", halves.get(0));
        assertEquals(
                "[[[1.5, 6.5]], [[0.5, 1.5]]]",
                graph.compile().run(counting(2, 2)).toString());
    }

    @Test
    void hasMoreOperandsThanAFrameHolds() {
        Graph graph = new Graph();
        IntStream.range(0, 600).forEach(index -> graph.output("z" + index, graph.input("x" + index, DType.INT64, 1)));
        NdArray[] inputs = IntStream.range(0, 600)
                .mapToObj(index -> NdArray.of(new long[] {index}))
                .toArray(NdArray[]::new);
        assertEquals(asList(inputs).toString(), graph.compile().run(inputs).toString());
    }

    @Test
    void knowsShapesAndConstantsWithoutARun() {
        Graph graph = new Graph();
        Value turned = graph.node("permute")
                .input(graph.input("x", DType.FLOAT16, 2, 3))
                .result();
        Value lengths = graph.node("shape_of").input(turned).result();
        graph.output("z", turned);
        CompiledGraph compiled = compiled(graph);
        assertEquals(DType.FLOAT16, compiled.dtype(turned));
        assertArrayEquals(new long[] {3, 2}, compiled.shape(turned));
        assertArrayEquals(new long[] {3, 2}, compiled.constant(lengths).toLongArray());
        assertRefused(turned + " is not constant", () -> compiled.constant(turned));
    }

    @Test
    void goesThroughOnnx() {
        Path file = folder.resolve("the sums.onnx");
        assertRefused("the sums.onnx", () -> Graph.loadOnnx(file));
        weightedSums().saveOnnx(file, counting(1, 2));
        assertArrayEquals(
                new long[] {10, 32},
                compiled(Graph.loadOnnx(file)).run(counting(2, 2)).get(0).toLongArray());
    }

    @Test
    void namesWhatIsWrong() {
        Graph graph = weightedSums();
        CompiledGraph sums = graph.compile();
        assertRefused("no_such_op", () -> graph.node("no_such_op").result());
        assertRefused("result_count is -1", () -> graph.node("abs").results(-1));
        assertRefused("[any, 2]", () -> sums.run(counting(2, 3)));
        assertRefused("input 0", () -> sums.run((NdArray) null));
        assertRefused("0 outputs", () -> sums.runInto(asList(counting(2, 2)), Collections.emptyList()));

        Value foreign = new Graph().input("x", DType.INT64);
        assertThrows(IllegalArgumentException.class, () -> graph.node("abs").input(foreign));
        assertThrows(IllegalArgumentException.class, () -> graph.output("z", foreign));
        assertThrows(IllegalArgumentException.class, () -> sums.shape(foreign));

        graph.close();
        sums.close();
        assertEquals(
                "the graph is closed",
                assertThrows(IllegalStateException.class, graph::compile).getMessage());
        assertThrows(IllegalStateException.class, () -> sums.run(counting(2, 2)));
    }

    @Test
    void threadsMayBuildOneGraph() {
        Graph graph = new Graph();
        Value x = graph.input("x", DType.INT64, 2);
        IntStream.range(0, 500)
                .parallel()
                .forEach(index -> graph.output(
                        "z" + index, graph.node("negative").input(x).result()));
        assertEquals(
                Collections.nCopies(500, "[ 0, -1]").toString(),
                graph.compile().run(counting(2)).toString());
    }

    @Test
    void mayBeClosedDuringAnotherThreadsRun() throws InterruptedException {
        CompiledGraph sums = compiled(weightedSums());
        NdArray x = counting(20_000, 2);
        CountDownLatch running = new CountDownLatch(1);
        CompletableFuture<?> runner = CompletableFuture.runAsync(() -> assertThrows(IllegalStateException.class, () -> {
            while (true) {
                running.countDown();
                try (Results results = sums.run(x)) {
                    assertEquals(32, results.get(0).getLong(1));
                }
            }
        }));
        running.await();
        sums.close();
        runner.join();
    }
}
