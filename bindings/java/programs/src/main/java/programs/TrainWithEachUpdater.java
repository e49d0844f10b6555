package programs;

import java.io.IOException;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.learning.AdaBeliefUpdater;
import org.nd4j.linalg.learning.GradientUpdater;
import org.nd4j.linalg.learning.config.*;

/** Trains a narrow MLP with each of ND4J's updaters. */
public final class TrainWithEachUpdater {
    private static final int EPOCHS = 5;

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
                    () -> Train.losses(data, EPOCHS, batch -> {
                        network.fit(batch);
                        return network.score();
                    }));
        }
        SameDiff graph = Train.graph(new MendedAdaBelief());
        Report.of("AdaBelief", () -> Train.losses(data, EPOCHS, batch -> Train.step(graph, batch)));
    }

    /** ND4J's own throws while it sets up its state, on any backend. The arithmetic is inherited. */
    private static final class MendedAdaBelief extends AdaBelief {
        private static final long serialVersionUID = 1;

        MendedAdaBelief() {
            super(1e-2);
        }

        @Override
        public GradientUpdater<?> instantiate(INDArray state, boolean initialise) {
            AdaBeliefUpdater updater = new AdaBeliefUpdater(this);
            long length = state.length();
            updater.setStateViewArray(state.reshape(1, length), new long[] {1, length / 2}, 'c', initialise);
            return updater;
        }
    }
}
