package programs;

import java.io.IOException;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.learning.config.*;

/** Trains a narrow MLP with each of ND4J's updaters. */
public final class TrainWithEachUpdater {
    private TrainWithEachUpdater() {}

    public static void main(String[] arguments) throws IOException {
        DataSet data = new Digits(DataType.FLOAT).training;
        IUpdater[] updaters = {
            new Sgd(0.3),
            new Nesterovs(0.05, 0.9),
            new AdaGrad(0.03),
            new RmsProp(3e-3),
            new AdaDelta(0.95, 1e-4),
            new Adam(1e-2),
            new AdaMax(1e-2),
            new Nadam(5e-4),
            new AMSGrad(1e-2)
        };
        for (IUpdater updater : updaters) {
            MultiLayerNetwork network =
                    Network.initialised(Network.MLP.configuration(DataType.FLOAT, updater, Digits.SIDE, 0.25));
            Report.of(
                    updater.getClass().getSimpleName(),
                    () -> Train.losses(data, 3, batch -> {
                        network.fit(batch);
                        return network.score();
                    }));
        }
        // Deeplearning4j's networks cannot set up this one's state, on any backend.
        SameDiff graph = Train.graph(new AdaBelief(1e-2));
        Report.of("AdaBelief", () -> Train.losses(data, 3, batch -> Train.step(graph, batch)));
    }
}
