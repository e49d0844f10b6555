package programs;

import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.indices;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.nd4j.linalg.indexing.NDArrayIndex.newAxis;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.util.Arrays;
import java.util.Random;
import org.apache.commons.lang3.SerializationUtils;
import org.nd4j.linalg.api.blas.Lapack;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.LocationPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce3.ManhattanDistance;
import org.nd4j.linalg.api.ops.random.impl.BernoulliDistribution;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerStandardize;
import org.nd4j.linalg.dimensionalityreduction.PCA;
import org.nd4j.linalg.eigen.Eigen;
import org.nd4j.linalg.factory.Broadcast;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.BooleanIndexing;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.inverse.InvertMatrix;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.nd4j.serde.binary.BinarySerde;

/** What ND4J programs do all day. The argument is a folder for files. */
public final class Everyday {
    private Everyday() {}

    public static void main(String[] arguments) {
        creation();
        views();
        arithmetic();
        reductions();
        products();
        decompositions();
        rearranging();
        randomNumbers();
        workspaces();
        storage(new File(arguments[0]));
    }

    /** Distinct values of both signs, the same on any backend. */
    static INDArray values(long... shape) {
        long length = Arrays.stream(shape).reduce(1, (a, b) -> a * b);
        return Nd4j.createFromArray(new Random(length).doubles(length, -2, 2).toArray())
                .castTo(DataType.FLOAT)
                .reshape(shape);
    }

    private static Object[] each(Object... findings) {
        return findings;
    }

    private static void creation() {
        Report.of(
                "constants", () -> each(Nd4j.zeros(2, 3), Nd4j.ones(DataType.INT32, 4), Nd4j.valueArrayOf(2, 2, 1.5)));
        Report.of(
                "from Java",
                () -> each(
                        Nd4j.create(new double[][] {{1, 2}, {3, 4}}), Nd4j.scalar(true), Nd4j.createFromArray(1L, 2L)));
        Report.of(
                "ranges",
                () -> each(
                        Nd4j.arange(2, 7),
                        Nd4j.linspace(0, 1, 5, DataType.DOUBLE),
                        Nd4j.linspace(DataType.INT32, 1, 4, 2)));
        Report.of("diagonals", () -> each(Nd4j.eye(3), Nd4j.diag(values(3))));
        Report.of(
                "empty",
                () -> each(
                        Nd4j.empty(DataType.FLOAT),
                        Nd4j.concat(0, Nd4j.zeros(0, 2), values(1, 2)),
                        Nd4j.zeros(3, 0).sum(1)));
        Report.of("strings", () -> Nd4j.create("one", "", "three").getString(2));
        for (DataType dtype :
                Arrays.asList(DataType.BOOL, DataType.FLOAT16, DataType.INT8, DataType.INT64, DataType.DOUBLE)) {
            Report.of("cast to " + dtype, () -> values(2, 3).mul(20).castTo(dtype));
        }
    }

    private static void views() {
        Report.of("ranges and points", () -> values(4, 5, 6).get(interval(1, 3), point(2), interval(0, 2, 6)));
        Report.of("new axis", () -> values(2, 3).get(all(), all(), newAxis()));
        Report.of(
                "listed indices",
                () -> each(values(4, 3).get(indices(3, 0), all()), values(4, 3).getColumns(2, 0)));
        Report.of("one element", () -> values(4, 3).getColumn(1).slice(2));
        Report.of(
                "permuted",
                () -> each(
                        values(2, 3, 4).permute(2, 0, 1).reshape(8, 3),
                        values(3, 4).transpose().dup('f')));
        Report.of(
                "sub-arrays",
                () -> each(
                        values(2, 3, 4).tensorAlongDimension(1, 0, 2),
                        values(2, 3, 4).slice(1)));
        Report.of("unit axes", () -> each(Nd4j.expandDims(values(2, 3), 1), Nd4j.squeeze(values(2, 1, 3), 1)));
        Report.of("writing through", () -> {
            INDArray parent = Nd4j.zeros(DataType.FLOAT, 4, 4).dup('f');
            parent.getRow(1).assign(values(4));
            parent.get(interval(2, 4), interval(1, 3)).addi(values(2, 2));
            parent.putColumn(3, values(4, 1)).putScalar(0, 0, 9);
            return parent;
        });
    }

    private static void arithmetic() {
        INDArray x = values(3, 4);
        INDArray y = values(4, 3).transpose();
        Report.of("arrays", () -> each(x.add(y), x.sub(y), x.mul(y), x.div(y), x.rsub(y), x.rdiv(y), x.neg()));
        Report.of("scalars", () -> each(x.add(1), x.sub(1), x.mul(3), x.div(3), x.rsub(2), x.rdiv(2), x.fmod(0.7)));
        Report.of("in place", () -> x.dup().addi(y).muli(2).subi(y).divi(4));
        Report.of("integers", () -> Nd4j.createFromArray(7, -9, 12).div(Nd4j.createFromArray(2, 4, -5)));
        Report.of(
                "comparisons",
                () -> each(x.gt(0), x.lte(0.5), x.lt(y), x.eq(x), x.neq(y), x.equalsWithEps(x.add(1e-7), 1e-5)));
        Report.of(
                "broadcasting",
                () -> each(values(2, 1, 4).add(values(3, 1)), values(4).broadcast(2, 4)));
        Report.of(
                "rows and columns",
                () -> each(x.addRowVector(values(4)), x.divColumnVector(values(3, 1)), y.mulRowVector(values(1, 4))));
        Report.of("along an axis", () -> Broadcast.mul(values(2, 3, 4), values(3), Nd4j.create(2, 3, 4), 1));
        Report.of(
                "functions",
                () -> each(
                        Transforms.exp(x),
                        Transforms.log(Transforms.abs(x)),
                        Transforms.tanh(x),
                        Transforms.sigmoid(x),
                        Transforms.sin(x),
                        Transforms.pow(x, 2),
                        Transforms.sqrt(x.add(2)),
                        Transforms.relu(x),
                        Transforms.floor(x)));
        Report.of(
                "more functions",
                () -> each(
                        Transforms.softmax(x),
                        Transforms.max(x, y),
                        Transforms.sign(x),
                        Transforms.unitVec(values(5)),
                        Transforms.and(x.gt(0), y.gt(0)),
                        Transforms.not(x.gt(0)),
                        Transforms.atan2(x, y),
                        x.div(0).isInfinite()));
        Report.of("conditions", () -> {
            INDArray clipped = x.dup();
            BooleanIndexing.replaceWhere(clipped, 0, Conditions.lessThan(0));
            return each(
                    clipped,
                    x.cond(Conditions.absGreaterThan(1)),
                    Nd4j.where(x.gt(0), x, y),
                    x.scan(Conditions.greaterThan(0)));
        });
    }

    private static void reductions() {
        INDArray x = values(3, 4, 5);
        Report.of(
                "totals",
                () -> each(
                        x.sumNumber(), x.meanNumber(), x.maxNumber(), x.minNumber(), x.stdNumber(), x.norm2Number()));
        Report.of(
                "along axes",
                () -> each(x.sum(0), x.mean(0, 2), x.max(true, 1), x.min(2), x.prod(0), x.amax(1), x.norm1(-1)));
        Report.of(
                "spread",
                () -> each(x.var(1), x.std(false, 0, 1), x.normmax(2), x.medianNumber(), x.percentileNumber(25)));
        Report.of("positions", () -> each(x.argMax(1), Nd4j.argMin(x, 0), x.argMax(), Transforms.isMax(values(6))));
        Report.of("running", () -> values(3, 4).cumsum(1));
        Report.of(
                "truth",
                () -> each(x.gt(-3).all(), x.gt(3).any(), x.equals(x.dup('f')), x.equals(x.neg()), x.hashCode()));
        Report.of(
                "distances",
                () -> each(
                        x.distance2(x.neg()),
                        x.distance1(x.mul(2)),
                        Transforms.cosineSim(x, x.add(1)),
                        Transforms.allEuclideanDistances(values(3, 4), values(2, 4), 1)));
        Report.of("distances to one vector", () -> Nd4j.exec(new ManhattanDistance(values(3, 4), values(4), 1)));
        Report.of("statistics", () -> Nd4j.getExecutioner().inspectArray(x).getCountPositive());
        Report.of("normaliser", () -> {
            DataSet data = new DataSet(values(9, 3), values(9, 1));
            NormalizerStandardize normaliser = new NormalizerStandardize();
            normaliser.fit(data);
            normaliser.transform(data);
            return data.getFeatures();
        });
    }

    private static void products() {
        Report.of(
                "matrices",
                () -> each(
                        values(3, 4).mmul(values(4, 5)),
                        values(4, 3).transpose().mmul(values(4, 5).dup('f'))));
        Report.of(
                "vectors",
                () -> each(
                        values(3, 4).mmul(values(4, 1)),
                        values(1, 4).mmul(values(4, 1)),
                        values(3, 1).mmul(values(1, 2))));
        Report.of("large", () -> values(130, 200).mmul(values(200, 70)).getRow(129));
        Report.of(
                "gemm", () -> Nd4j.gemm(values(4, 3), values(5, 4), values(3, 5).dup('f'), true, true, 2, 0.5));
        Report.of("batches", () -> Nd4j.matmul(values(2, 3, 4), values(2, 4, 2)));
        Report.of("tensors", () -> Nd4j.tensorMmul(values(2, 3, 4), values(4, 3), new int[][] {{1, 2}, {1, 0}}));
        Report.of("level 1", () -> {
            INDArray x = values(6);
            INDArray y = values(7).get(interval(0, 6)).dup();
            Nd4j.getBlasWrapper().level1().axpy(6, 2, x, y);
            Nd4j.getBlasWrapper().level1().scal(6, 0.5, y);
            return each(
                    y,
                    Nd4j.getBlasWrapper().dot(x, y),
                    Nd4j.getBlasWrapper().nrm2(x),
                    Nd4j.getBlasWrapper().asum(x),
                    Nd4j.getBlasWrapper().iamax(x));
        });
    }

    /** Singular vectors and eigenvectors have no fixed sign, so only their magnitudes are reported. */
    private static void decompositions() {
        Lapack lapack = Nd4j.getBlasWrapper().lapack();
        INDArray tall = values(6, 4).castTo(DataType.DOUBLE);
        INDArray positive = tall.transpose().mmul(tall);
        Report.of(
                "inverse", () -> each(InvertMatrix.invert(values(4, 4), false), InvertMatrix.pLeftInvert(tall, false)));
        for (INDArray matrix :
                Arrays.asList(values(5, 5), tall.dup('f'), tall.transpose().dup('c'))) {
            Report.of(
                    "LU of " + Arrays.toString(matrix.shape()),
                    () -> each(lapack.getrf(matrix).data().asInt(), matrix));
        }
        for (boolean lower : new boolean[] {true, false}) {
            INDArray factor = positive.dup();
            Report.of("Cholesky, lower " + lower, () -> {
                lapack.potrf(factor, lower);
                return factor;
            });
        }
        Report.of("QR", () -> {
            INDArray q = tall.dup();
            INDArray r = Nd4j.create(DataType.DOUBLE, 4, 4);
            lapack.geqrf(q, r);
            return each(Transforms.abs(q), Transforms.abs(r), q.mmul(r));
        });
        Report.of("SVD", () -> {
            INDArray singular = Nd4j.create(DataType.DOUBLE, 4);
            INDArray u = Nd4j.create(DataType.DOUBLE, 6, 6);
            INDArray vt = Nd4j.create(DataType.DOUBLE, 4, 4);
            lapack.gesvd(tall.dup(), singular, u, vt);
            return each(
                    singular,
                    u.mmul(u.transpose()),
                    u.get(all(), interval(0, 4)).mulRowVector(singular).mmul(vt));
        });
        Report.of("eigenvalues", () -> {
            INDArray vectors = positive.dup();
            return each(Eigen.symmetricGeneralizedEigenvalues(vectors), Transforms.abs(vectors));
        });
        Report.of(
                "principal components",
                () -> each(
                        Transforms.abs(PCA.pca_factor(values(20, 5).dup('f'), 2, true)),
                        new PCA(values(20, 5)).getEigenvalues()));
    }

    private static void rearranging() {
        INDArray x = values(3, 4);
        Report.of(
                "joining",
                () -> each(
                        Nd4j.concat(1, x, x.neg()),
                        Nd4j.vstack(x, values(1, 4)),
                        Nd4j.stack(1, x, x),
                        Nd4j.pile(x, x)));
        Report.of(
                "repeating", () -> each(Nd4j.tile(x, 2, 1), x.repeat(1, 2), Nd4j.pad(x, new int[][] {{1, 0}, {0, 2}})));
        Report.of(
                "flattening",
                () -> each(
                        Nd4j.toFlattened('f', x, values(2)), x.reshape('f', new long[] {12}), Nd4j.reverse(x.dup())));
        Report.of("picking", () -> each(Nd4j.pullRows(x, 1, 2, 0), x.getRows(1, 1), Nd4j.tear(x, 1)));
        Report.of(
                "sorting",
                () -> each(Nd4j.sort(values(9), true), Nd4j.sort(x.dup(), 0, false), Nd4j.sortRows(x, 1, true)));
        Report.of("sorting with indices", () -> Nd4j.sortWithIndices(x.dup(), 1, true));
        Report.of(
                "averaging",
                () -> each(Nd4j.accumulate(x, x.mul(2)), Nd4j.averageAndPropagate(new INDArray[] {x.dup(), x.mul(3)})));
    }

    private static void randomNumbers() {
        Nd4j.getRandom().setSeed(2024);
        Report.of(
                "uniform",
                () -> each(
                        Nd4j.rand(3, 4),
                        Nd4j.rand(DataType.DOUBLE, 5),
                        Nd4j.getRandom().nextInt(1000)));
        Report.of(
                "normal",
                () -> each(
                        Nd4j.randn(3, 4),
                        Nd4j.getDistributions().createNormal(3, 2).sample(new int[] {6})));
        Report.of("coins", () -> Nd4j.getExecutioner().exec(new BernoulliDistribution(Nd4j.create(12), 0.3)));
        Report.of("choice", () -> Nd4j.choice(values(3), Nd4j.createFromArray(0.2f, 0.3f, 0.5f), 8));
        Report.of("shuffle", () -> {
            INDArray rows = values(6, 2);
            Nd4j.shuffle(rows, new Random(3), 1);
            return rows;
        });
    }

    private static void workspaces() {
        for (LocationPolicy location : LocationPolicy.values()) {
            WorkspaceConfiguration configuration = WorkspaceConfiguration.builder()
                    .initialSize(1 << 20)
                    .policyLearning(LearningPolicy.NONE)
                    .policyLocation(location)
                    .build();
            Report.of("workspace in " + location, () -> {
                INDArray total = Nd4j.zeros(8, 8);
                for (int round = 0; round < 5; round++) {
                    try (MemoryWorkspace workspace =
                            Nd4j.getWorkspaceManager().getAndActivateWorkspace(configuration, location.name())) {
                        INDArray product = values(8, 8).mmul(total.add(round));
                        total = product.div(10).detach();
                        if (!product.isAttached() || !workspace.isScopeActive()) {
                            throw new IllegalStateException("the product is not in the workspace");
                        }
                    }
                }
                return total;
            });
        }
    }

    private static void storage(File folder) {
        INDArray x = values(2, 3);
        Report.of("npy", () -> {
            Nd4j.writeAsNumpy(x, new File(folder, "x.npy"));
            return each(
                    Nd4j.createFromNpyFile(new File(folder, "x.npy")),
                    Nd4j.createNpyFromByteArray(Nd4j.toNpyByteArray(x)));
        });
        Report.of("streams", () -> {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            Nd4j.write(bytes, x.transpose());
            return each(Arrays.hashCode(bytes.toByteArray()), Nd4j.read(new ByteArrayInputStream(bytes.toByteArray())));
        });
        Report.of(
                "serialisation",
                () -> each(SerializationUtils.clone(x), BinarySerde.toArray(BinarySerde.toByteBuffer(x))));
        Report.of(
                "printing",
                () -> each(x.toString(), values(40, 50).toString(), x.gt(0).toString(), x.shapeInfoToString()));
    }
}
