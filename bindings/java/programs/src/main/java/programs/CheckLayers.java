package programs;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.function.Supplier;
import org.deeplearning4j.gradientcheck.GradientCheckUtil;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.distribution.NormalDistribution;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.nn.conf.layers.Convolution3D.DataFormat;
import org.deeplearning4j.nn.conf.layers.recurrent.Bidirectional;
import org.deeplearning4j.nn.conf.layers.recurrent.SimpleRnn;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.validation.GradCheckUtil;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.NoOp;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/**
 * Compares each kind of layer's gradients with finite differences. A layer with weights comes before it, so that the
 * gradient of its input counts too.
 */
public final class CheckLayers {
    private static final int BATCH = 2;
    private static final int CHANNELS = 2;
    private static final int STEPS = 5;

    private CheckLayers() {}

    public static void main(String[] arguments) {
        Nd4j.setDefaultDataTypes(DataType.DOUBLE, DataType.DOUBLE);
        Nd4j.getRandom().setSeed(1);
        for (CNN2DFormat format : CNN2DFormat.values()) {
            checkImageLayers(format);
        }
        for (DataFormat format : DataFormat.values()) {
            checkVolumeLayers(format);
        }
        onVolumes("3-d upsampling", DataFormat.NDHWC, new Upsampling3D.Builder(DataFormat.NDHWC, 2).build());
        checkSequenceLayers();
        checkVectorLayers();
        checkAttention();
    }

    private static void checkImageLayers(CNN2DFormat format) {
        ConvolutionMode mode = format == CNN2DFormat.NCHW ? ConvolutionMode.Truncate : ConvolutionMode.Same;
        onImages(
                "convolution",
                format,
                new ConvolutionLayer.Builder(2, 2)
                        .dilation(2, 1)
                        .convolutionMode(mode)
                        .nOut(2)
                        .build());
        onImages(
                "separable convolution",
                format,
                new SeparableConvolution2D.Builder(2, 3)
                        .depthMultiplier(2)
                        .convolutionMode(mode)
                        .nOut(3)
                        .build());
        onImages(
                "depthwise convolution",
                format,
                new DepthwiseConvolution2D.Builder(3, 2)
                        .stride(1, 2)
                        .depthMultiplier(2)
                        .convolutionMode(mode)
                        .build());
        onImages(
                "transposed convolution",
                format,
                new Deconvolution2D.Builder(2, 3)
                        .stride(2, 1)
                        .convolutionMode(mode)
                        .nOut(2)
                        .build());
        for (PoolingType kind : new PoolingType[] {PoolingType.MAX, PoolingType.AVG, PoolingType.PNORM}) {
            onImages(
                    kind + " pooling",
                    format,
                    new SubsamplingLayer.Builder(kind)
                            .pnorm(3)
                            .kernelSize(2, 3)
                            .stride(2, 1)
                            .convolutionMode(mode)
                            .build());
        }
        onImages("upsampling", format, new Upsampling2D.Builder(2).build());
        onImages("batch normalisation", format, new BatchNormalization());
        onImages(
                "local response normalisation",
                format,
                new LocalResponseNormalization.Builder().alpha(0.1).n(3).build());
    }

    private static void checkVolumeLayers(DataFormat format) {
        onVolumes(
                "3-d convolution",
                format,
                new Convolution3D.Builder(2, 2, 2)
                        .dataFormat(format)
                        .convolutionMode(ConvolutionMode.Same)
                        .nOut(2)
                        .build());
        onVolumes(
                "3-d transposed convolution",
                format,
                new Deconvolution3D.Builder()
                        .kernelSize(2, 2, 2)
                        .stride(1, 1, 1)
                        .dataFormat(format)
                        .nOut(1)
                        .build());
        for (PoolingType kind : new PoolingType[] {PoolingType.MAX, PoolingType.AVG}) {
            onVolumes(
                    "3-d " + kind + " pooling",
                    format,
                    new Subsampling3DLayer.Builder(kind)
                            .kernelSize(2, 2, 2)
                            .stride(1, 1, 1)
                            .dataFormat(format)
                            .build());
        }
    }

    private static void checkSequenceLayers() {
        for (ConvolutionMode mode :
                new ConvolutionMode[] {ConvolutionMode.Truncate, ConvolutionMode.Same, ConvolutionMode.Causal}) {
            onSequences(
                    "1-d convolution, " + mode,
                    new Convolution1DLayer.Builder(2)
                            .convolutionMode(mode)
                            .nOut(3)
                            .build());
        }
        for (PoolingType kind : new PoolingType[] {PoolingType.MAX, PoolingType.AVG, PoolingType.PNORM}) {
            onSequences(
                    "1-d " + kind + " pooling",
                    new Subsampling1DLayer.Builder(kind)
                            .kernelSize(2)
                            .stride(1)
                            .pnorm(2)
                            .build());
        }
        for (PoolingType kind : PoolingType.values()) {
            check(
                    "global " + kind + " pooling",
                    InputType.recurrent(CHANNELS, STEPS),
                    random(BATCH, CHANNELS, STEPS),
                    new SimpleRnn.Builder().nOut(2).build(),
                    new GlobalPoolingLayer.Builder(kind).build());
        }
        onSequences(
                "bidirectional LSTM",
                new Bidirectional(new LSTM.Builder().nOut(2).build()));
        onSequences(
                "bidirectional LSTM, added",
                new Bidirectional(
                        Bidirectional.Mode.ADD, new LSTM.Builder().nOut(2).build()));
        check(
                "sequence embedding",
                InputType.recurrent(4, 3),
                Nd4j.createFromArray(new double[][][] {{{1, 3, 1}}, {{0, 2, 3}}}),
                new EmbeddingSequenceLayer.Builder().nIn(4).nOut(3).build(),
                new GlobalPoolingLayer(PoolingType.AVG));
    }

    private static void checkVectorLayers() {
        check(
                "embedding",
                InputType.feedForward(4),
                Nd4j.createFromArray(new double[][] {{3}, {1}}),
                new EmbeddingLayer.Builder().nIn(4).nOut(3).hasBias(true).build());
        check(
                "layer normalisation",
                InputType.feedForward(4),
                random(BATCH, 4),
                new DenseLayer.Builder().nOut(3).build(),
                new DenseLayer.Builder().hasLayerNorm(true).nOut(4).build());
        check(
                "batch normalisation",
                InputType.feedForward(4),
                random(BATCH, 4),
                new DenseLayer.Builder().nOut(3).build(),
                new BatchNormalization());
    }

    /**
     * Deeplearning4j doubles the gradients of every layer that is defined in SameDiff, on any backend. So its attention
     * layers fail the check, and this takes the ops that they call.
     */
    private static void checkAttention() {
        for (boolean projected : new boolean[] {false, true}) {
            SameDiff graph = SameDiff.create();
            SDVariable x = graph.var("x", random(BATCH, CHANNELS, STEPS));
            SDVariable mask = graph.constant(Nd4j.createFromArray(new double[][] {{1, 1, 1, 1, 1}, {1, 1, 1, 0, 0}}));
            Supplier<SDVariable> heads = () -> graph.var(random(2, 3, CHANNELS));
            SDVariable z = projected
                    ? graph.nn()
                            .multiHeadDotProductAttention(
                                    x, x, x, heads.get(), heads.get(), heads.get(), graph.var(random(6, 2)), mask, true)
                    : graph.nn().dotProductAttention(x, x, x, mask, true);
            graph.setLossVariables(graph.math().square(z).sum());
            Report.of(
                    projected ? "multi-head self-attention" : "self-attention",
                    () -> GradCheckUtil.checkGradients(graph, Collections.emptyMap()));
        }
    }

    private static void onImages(String name, CNN2DFormat format, Layer layer) {
        INDArray images = format == CNN2DFormat.NCHW ? random(BATCH, CHANNELS, 4, 3) : random(BATCH, 4, 3, CHANNELS);
        check(
                name + ", " + format,
                InputType.convolutional(4, 3, CHANNELS, format),
                images,
                new ConvolutionLayer.Builder(1, 1).dataFormat(format).nOut(3).build(),
                layer);
    }

    private static void onVolumes(String name, DataFormat format, Layer layer) {
        INDArray volumes =
                format == DataFormat.NCDHW ? random(BATCH, CHANNELS, 2, 3, 2) : random(BATCH, 2, 3, 2, CHANNELS);
        check(
                name + ", " + format,
                InputType.convolutional3D(format, 2, 3, 2, CHANNELS),
                volumes,
                new Convolution3D.Builder(1, 1, 1).dataFormat(format).nOut(2).build(),
                layer);
    }

    private static void onSequences(String name, Layer layer) {
        check(
                name,
                InputType.recurrent(CHANNELS, STEPS),
                random(BATCH, CHANNELS, STEPS),
                new SimpleRnn.Builder().nOut(2).build(),
                layer,
                new GlobalPoolingLayer(PoolingType.AVG));
    }

    private static void check(String name, InputType type, INDArray features, Layer... layers) {
        NeuralNetConfiguration.ListBuilder list = new NeuralNetConfiguration.Builder()
                .seed(42)
                .dataType(DataType.DOUBLE)
                .updater(new NoOp())
                .activation(Activation.TANH)
                .weightInit(new NormalDistribution(0, 0.5))
                .list(layers)
                .layer(
                        layers.length,
                        new OutputLayer.Builder(LossFunction.MSE)
                                .activation(Activation.IDENTITY)
                                .nOut(1)
                                .build());
        Report.of(
                name,
                () -> GradientCheckUtil.checkGradients(new GradientCheckUtil.MLNConfig()
                        .net(Network.initialised(list.setInputType(type).build()))
                        .input(features)
                        .labels(random(BATCH, 1))
                        // Running statistics are parameters, but are not learnt by gradient.
                        .excludeParams(new HashSet<>(Arrays.asList("1_mean", "1_log10stdev")))));
    }

    private static INDArray random(long... shape) {
        return Nd4j.randn(DataType.DOUBLE, shape);
    }
}
