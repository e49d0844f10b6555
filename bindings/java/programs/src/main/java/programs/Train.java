package programs;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.IUpdater;

/** Trains each model on the digits, and saves it in the folder that is the argument. */
public final class Train {
    private static final int BATCH = 64;
    private static final int EPOCHS = 6;

    private Train() {}

    public static void main(String[] arguments) throws IOException {
        Digits digits = new Digits(DataType.FLOAT);
        for (Network kind : Network.values()) {
            MultiLayerNetwork network = kind.create(Digits.SIDE);
            Report.of(
                    kind + " losses",
                    () -> losses(kind.shaped(digits.training), EPOCHS, batch -> {
                        network.fit(batch);
                        return network.score();
                    }));
            ModelSerializer.writeModel(network, new File(arguments[0], kind + ".zip"), true);
            reportPredictions(
                    kind.name(), network.output(kind.shaped(digits.heldOut).getFeatures()), digits);
        }

        SameDiff graph = graph(new Adam(3e-2));
        Report.of("SameDiff losses", () -> losses(digits.training, EPOCHS, batch -> step(graph, batch)));
        graph.save(new File(arguments[0], "SameDiff.fb"), true);
        reportPredictions("SameDiff", predict(graph, digits), digits);
    }

    /** Trains on a batch, and returns its loss before that. */
    static double step(SameDiff graph, DataSet batch) {
        Map<String, INDArray> inputs = new HashMap<>();
        inputs.put("pixels", batch.getFeatures());
        inputs.put("labels", batch.getLabels());
        double loss = graph.outputSingle(inputs, "loss").getDouble(0);
        graph.fit(batch);
        return loss;
    }

    static INDArray predict(SameDiff graph, Digits digits) {
        return graph.outputSingle(Collections.singletonMap("pixels", digits.heldOut.getFeatures()), "chances");
    }

    static void reportPredictions(String model, INDArray chances, Digits digits) {
        Report.of(model + " predictions", () -> chances);
        Report.of(model + " accuracy", () -> Digits.accuracy(chances, digits.heldOut.getLabels()));
    }

    static List<Double> losses(DataSet data, int epochs, ToDoubleFunction<DataSet> step) {
        List<Double> losses = new ArrayList<>();
        List<DataSet> batches = data.batchBy(BATCH);
        for (int epoch = 0; epoch < epochs; epoch++) {
            batches.forEach(batch -> losses.add(step.applyAsDouble(batch)));
        }
        return losses;
    }

    static SameDiff graph(IUpdater updater) {
        Nd4j.getRandom().setSeed(42);
        SameDiff graph = SameDiff.create();
        SDVariable pixels = graph.placeHolder("pixels", DataType.FLOAT, -1, Digits.PIXELS);
        SDVariable labels = graph.placeHolder("labels", DataType.FLOAT, -1, Digits.CLASSES);
        SDVariable hidden = graph.nn().relu(dense(graph, "hidden", pixels, Digits.PIXELS, 64), 0);
        SDVariable logits = dense(graph, "output", hidden, 64, Digits.CLASSES);
        graph.nn().softmax("chances", logits);
        SDVariable penalty = graph.math().square(hidden).mean().mul(1e-2);
        graph.loss().softmaxCrossEntropy(labels, logits, null).add("loss", penalty);
        graph.setLossVariables("loss");
        graph.setTrainingConfig(TrainingConfig.builder()
                .updater(updater)
                .dataSetFeatureMapping("pixels")
                .dataSetLabelMapping("labels")
                .build());
        return graph;
    }

    private static SDVariable dense(SameDiff graph, String name, SDVariable input, int inputs, int outputs) {
        SDVariable weights = graph.var(
                name + " weights", Nd4j.randn(DataType.FLOAT, inputs, outputs).muli(0.1));
        return input.mmul(weights).add(graph.var(name + " bias", Nd4j.zeros(DataType.FLOAT, outputs)));
    }
}
