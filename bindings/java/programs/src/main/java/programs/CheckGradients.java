package programs;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import org.deeplearning4j.gradientcheck.GradientCheckUtil;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.nd4j.linalg.activations.impl.ActivationReLU;
import org.nd4j.linalg.activations.impl.ActivationSoftPlus;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.NoOp;

/** Compares every gradient of narrow forms of the networks with finite differences, in double precision. */
public final class CheckGradients {
    private CheckGradients() {}

    public static void main(String[] arguments) throws IOException {
        Nd4j.setDefaultDataTypes(DataType.DOUBLE, DataType.DOUBLE);
        DataSet few = Digits.first(new Digits(DataType.DOUBLE).training, 6);
        // Noise breaks the ties among blank pixels, where a maximum has no gradient.
        Nd4j.getRandom().setSeed(1);
        few.getFeatures().addi(Nd4j.rand(DataType.DOUBLE, 6, Digits.PIXELS).muli(0.1));
        for (Network kind : Network.values()) {
            MultiLayerConfiguration configuration = kind.configuration(DataType.DOUBLE, new NoOp(), Digits.SIDE, 0.04);
            configuration.getConfs().forEach(layer -> smooth(layer.getLayer()));
            DataSet data = kind.shaped(few);
            Report.of(
                    kind.name(),
                    () -> GradientCheckUtil.checkGradients(new GradientCheckUtil.MLNConfig()
                            .net(Network.initialised(configuration))
                            .input(data.getFeatures())
                            .labels(data.getLabels())
                            // Batch normalisation's running statistics are parameters, but are not learnt by gradient.
                            .excludeParams(
                                    new HashSet<>(Arrays.asList("1_mean", "1_log10stdev", "5_mean", "5_log10stdev")))
                            .callEachIter(network -> Nd4j.getRandom().setSeed(2))));
        }
    }

    /** The checker refuses activations that have a kink. */
    private static void smooth(Layer layer) {
        if (layer instanceof ActivationLayer) {
            ((ActivationLayer) layer).setActivationFn(new ActivationSoftPlus());
        } else if (layer instanceof BaseLayer && ((BaseLayer) layer).getActivationFn() instanceof ActivationReLU) {
            ((BaseLayer) layer).setActivationFn(new ActivationSoftPlus());
        }
    }
}
