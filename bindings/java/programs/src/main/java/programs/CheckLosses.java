package programs;

import java.util.Collections;
import org.deeplearning4j.gradientcheck.GradientCheckUtil;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.nd4j.autodiff.loss.LossReduce;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.ops.SDLoss;
import org.nd4j.autodiff.validation.GradCheckUtil;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.NoOp;
import org.nd4j.linalg.lossfunctions.ILossFunction;
import org.nd4j.linalg.lossfunctions.impl.*;

/** Compares the gradient of each of Deeplearning4j's and SameDiff's losses with finite differences. */
public final class CheckLosses {
    private static final LossReduce MEAN = LossReduce.MEAN_BY_WEIGHT;

    private CheckLosses() {}

    private interface GraphLoss {
        SDVariable of(SDLoss losses, SDVariable labels, SDVariable predictions, SDVariable weights);
    }

    public static void main(String[] arguments) {
        Nd4j.setDefaultDataTypes(DataType.DOUBLE, DataType.DOUBLE);
        Nd4j.getRandom().setSeed(1);
        INDArray oneHot = Nd4j.createFromArray(new double[][] {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}, {0, 1, 0}});
        INDArray classes = Nd4j.createFromArray(1, 0, 2, 1);
        INDArray positive = Nd4j.rand(DataType.DOUBLE, 4, 3).addi(0.5);
        INDArray signs = oneHot.mul(2).subi(1);

        check(new LossMCXENT(), Activation.SOFTMAX, oneHot, 3);
        check(new LossNegativeLogLikelihood(), Activation.SOFTMAX, oneHot, 3);
        check(
                new LossSparseMCXENT(),
                Activation.SOFTMAX,
                classes.castTo(DataType.DOUBLE).reshape(4, 1),
                3);
        check(new LossKLD(), Activation.SOFTMAX, positive.divColumnVector(positive.sum(1)), 3);
        check(new LossBinaryXENT(), Activation.SIGMOID, oneHot, 3);
        check(new LossFMeasure(), Activation.SIGMOID, oneHot.getColumns(1), 1);
        check(new LossMultiLabel(), Activation.TANH, oneHot, 3);
        check(new LossHinge(), Activation.TANH, signs, 3);
        check(new LossSquaredHinge(), Activation.TANH, signs, 3);
        check(LossMixtureDensity.builder().gaussians(2).labelWidth(3).build(), Activation.IDENTITY, positive, 10);
        for (ILossFunction loss : new ILossFunction[] {
            new LossL1(),
            new LossL2(),
            new LossMAE(),
            new LossMSE(),
            new LossMAPE(),
            new LossMSLE(),
            new LossPoisson(),
            new LossCosineProximity(),
            new LossWasserstein()
        }) {
            check(loss, Activation.SIGMOID, positive, 3);
        }

        check("absolute difference", positive, (l, y, p, w) -> l.absoluteDifference(y, p, w, MEAN));
        check("cosine distance", positive, (l, y, p, w) -> l.cosineDistance(y, p, w, MEAN, 1));
        check("hinge", oneHot, (l, y, p, w) -> l.hingeLoss(y, p, w, MEAN));
        check("Huber", positive, (l, y, p, w) -> l.huberLoss(y, p, w, MEAN, 0.5));
        check("L2", positive, (l, y, p, w) -> l.l2Loss(p.mul(w)));
        check("log", oneHot, (l, y, p, w) -> l.logLoss(y, p, w, MEAN, 1e-7));
        check("log Poisson", positive, (l, y, p, w) -> l.logPoisson(y, p, w, MEAN, true));
        check("pairwise squared error", positive, (l, y, p, w) -> l.meanPairwiseSquaredError(y, p, w, MEAN));
        check("squared error", positive, (l, y, p, w) -> l.meanSquaredError(y, p, w, MEAN));
        check("sigmoid cross-entropy", oneHot, (l, y, p, w) -> l.sigmoidCrossEntropy(y, p, w, MEAN, 0.1));
        check("softmax cross-entropy", oneHot, (l, y, p, w) -> l.softmaxCrossEntropy(y, p, w.reshape(4), MEAN, 0.1));
        check("sparse softmax cross-entropy", classes, (l, y, p, w) -> l.sparseSoftmaxCrossEntropy(p.mul(w), y)
                .sum());
    }

    private static void check(ILossFunction loss, Activation activation, INDArray labels, int outputs) {
        OutputLayer layer = new OutputLayer.Builder(loss)
                .activation(activation)
                .nIn(2)
                .nOut(outputs)
                .build();
        Report.of(
                loss.getClass().getSimpleName(),
                () -> GradientCheckUtil.checkGradients(new GradientCheckUtil.MLNConfig()
                        .net(Network.initialised(new NeuralNetConfiguration.Builder()
                                .seed(42)
                                .dataType(DataType.DOUBLE)
                                .updater(new NoOp())
                                .list(layer)
                                .build()))
                        .input(Nd4j.randn(DataType.DOUBLE, 4, 2))
                        .labels(labels)));
    }

    private static void check(String name, INDArray labels, GraphLoss loss) {
        Report.of("SameDiff " + name, () -> {
            SameDiff graph = SameDiff.create();
            SDVariable predictions = graph.var(
                    "predictions", Nd4j.rand(DataType.DOUBLE, 4, 3).muli(0.8).addi(0.1));
            SDVariable weights =
                    graph.var("weights", Nd4j.rand(DataType.DOUBLE, 4, 1).addi(0.5));
            graph.setLossVariables(loss.of(graph.loss(), graph.constant("labels", labels), predictions, weights));
            return GradCheckUtil.checkGradients(graph, Collections.emptyMap());
        });
    }
}
