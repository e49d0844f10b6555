package programs;

import java.io.IOException;
import java.util.function.UnaryOperator;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling2DConfig;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** Trains models that are built in SameDiff on the digits: a convolutional one, a transformer, and DL4J's attention. */
public final class TrainGraphs {
    private static final int WIDTH = 16;
    private static final int HEADS = 2;
    private static final int EPOCHS = 6;

    private final SameDiff graph = SameDiff.create();

    private TrainGraphs() {
        Nd4j.getRandom().setSeed(42);
    }

    public static void main(String[] arguments) throws IOException {
        Digits digits = new Digits(DataType.FLOAT);
        TrainGraphs convolutional = new TrainGraphs();
        convolutional.train("convolutional", digits, convolutional::convolutions);
        TrainGraphs transformer = new TrainGraphs();
        transformer.train("transformer", digits, transformer::transformerBlock);
        trainAttentionLayers(digits);
    }

    private static void trainAttentionLayers(Digits digits) {
        MultiLayerNetwork network = Network.initialised(new NeuralNetConfiguration.Builder()
                .seed(42)
                .updater(new Adam(2e-2))
                .activation(Activation.TANH)
                .list()
                .layer(new LSTM.Builder().nOut(WIDTH).build())
                .layer(new SelfAttentionLayer.Builder()
                        .projectInput(true)
                        .nHeads(HEADS)
                        .nOut(WIDTH)
                        .build())
                .layer(new GlobalPoolingLayer(PoolingType.AVG))
                .layer(new OutputLayer.Builder()
                        .activation(Activation.SOFTMAX)
                        .nOut(Digits.CLASSES)
                        .build())
                .setInputType(InputType.recurrent(Digits.SIDE))
                .build());
        Report.of(
                "attention layers losses",
                () -> Train.losses(Network.LSTM.shaped(digits.training), EPOCHS, batch -> {
                    network.fit(batch);
                    return network.score();
                }));
    }

    private SDVariable convolutions(SDVariable pixels) {
        Conv2DConfig padded = Conv2DConfig.builder().kH(3).kW(3).pH(1).pW(1).build();
        Pooling2DConfig halving =
                Pooling2DConfig.builder().kH(2).kW(2).sH(2).sW(2).build();
        SDVariable x = pixels.reshape(-1, 1, Digits.SIDE, Digits.SIDE);
        x = graph.cnn().conv2d(x, random(0.4, 3, 3, 1, 8), random(0.1, 8), padded);
        x = graph.cnn().maxPooling2d(graph.math().tanh(x), halving);
        x = graph.cnn().conv2d(x, random(0.15, 3, 3, 8, WIDTH), random(0.1, WIDTH), padded);
        x = graph.cnn().avgPooling2d(graph.nn().relu(x, 0), halving);
        return dense(x.reshape(-1, 4 * WIDTH), 4 * WIDTH, Digits.CLASSES);
    }

    /** An image's rows are the tokens. Attention takes them as [batch, features, steps]. */
    private SDVariable transformerBlock(SDVariable pixels) {
        SDVariable tokens = dense(pixels.reshape(-1, Digits.SIDE), Digits.SIDE, WIDTH)
                .reshape(-1, Digits.SIDE, WIDTH)
                .add(random(0.3, 1, Digits.SIDE, WIDTH));
        SDVariable steps = tokens.permute(0, 2, 1);
        SDVariable attended = graph.nn()
                .multiHeadDotProductAttention(
                        steps, steps, steps, head(), head(), head(), random(0.25, WIDTH, WIDTH), null, true);
        SDVariable x = normalised(tokens.add(attended.permute(0, 2, 1)).reshape(-1, WIDTH));
        x = normalised(x.add(dense(graph.nn().gelu(dense(x, WIDTH, 2 * WIDTH)), 2 * WIDTH, WIDTH)));
        return dense(x.reshape(-1, Digits.SIDE * WIDTH), Digits.SIDE * WIDTH, Digits.CLASSES);
    }

    private void train(String name, Digits digits, UnaryOperator<SDVariable> network) {
        SDVariable pixels = graph.placeHolder("pixels", DataType.FLOAT, -1, Digits.PIXELS);
        SDVariable labels = graph.placeHolder("labels", DataType.FLOAT, -1, Digits.CLASSES);
        SDVariable logits = network.apply(pixels);
        graph.nn().softmax("chances", logits);
        graph.setLossVariables(graph.loss().softmaxCrossEntropy("loss", labels, logits, null));
        graph.setTrainingConfig(TrainingConfig.builder()
                .updater(new Adam(1e-2))
                .dataSetFeatureMapping("pixels")
                .dataSetLabelMapping("labels")
                .build());
        Report.of(name + " losses", () -> Train.losses(digits.training, EPOCHS, batch -> Train.step(graph, batch)));
        Report.of(name + " accuracy", () -> Digits.accuracy(Train.predict(graph, digits), digits.heldOut.getLabels()));
    }

    private SDVariable head() {
        return random(0.25, HEADS, WIDTH / HEADS, WIDTH);
    }

    private SDVariable normalised(SDVariable x) {
        return graph.nn().layerNorm(x, graph.var(Nd4j.ones(DataType.FLOAT, WIDTH)), random(0.1, WIDTH), true, 1);
    }

    private SDVariable dense(SDVariable x, int inputs, int outputs) {
        return x.mmul(random(1 / Math.sqrt(inputs), inputs, outputs)).add(random(0.1, outputs));
    }

    private SDVariable random(double deviation, long... shape) {
        return graph.var(Nd4j.randn(DataType.FLOAT, shape).muli(deviation));
    }
}
