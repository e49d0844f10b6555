package programs;

import java.io.File;
import java.io.IOException;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;

/** Runs the models that {@link Train} saved in the folder that is the argument. */
public final class Predict {
    private Predict() {}

    public static void main(String[] arguments) throws IOException {
        Digits digits = new Digits(DataType.FLOAT);
        for (Network kind : Network.values()) {
            MultiLayerNetwork network = ModelSerializer.restoreMultiLayerNetwork(new File(arguments[0], kind + ".zip"));
            Train.reportPredictions(
                    kind.name(), network.output(kind.shaped(digits.heldOut).getFeatures()), digits);
        }
        SameDiff graph = SameDiff.load(new File(arguments[0], "SameDiff.fb"), true);
        Train.reportPredictions("SameDiff", Train.predict(graph, digits), digits);
    }
}
