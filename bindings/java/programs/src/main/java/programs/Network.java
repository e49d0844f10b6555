package programs;

import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.conf.layers.recurrent.LastTimeStep;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.IUpdater;
import org.nd4j.linalg.learning.config.Nesterovs;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Three classifiers of square images. */
enum Network {
    MLP(new Nesterovs(0.05, 0.9)) {
        @Override
        void addLayers(NeuralNetConfiguration.ListBuilder layers, int side, double width) {
            layers.layer(new DenseLayer.Builder()
                            .nOut(scaled(256, width))
                            .activation(Activation.RELU)
                            .build())
                    .layer(new DenseLayer.Builder()
                            .nOut(scaled(128, width))
                            .activation(Activation.TANH)
                            .build())
                    .setInputType(InputType.feedForward(side * side));
        }
    },
    LENET(new Adam(1e-3)) {
        @Override
        void addLayers(NeuralNetConfiguration.ListBuilder layers, int side, double width) {
            addStage(layers, scaled(20, width), PoolingType.MAX);
            addStage(layers, scaled(50, width), PoolingType.AVG);
            layers.layer(new DenseLayer.Builder()
                            .nOut(scaled(500, width))
                            .activation(Activation.RELU)
                            .dropOut(0.8)
                            .build())
                    .setInputType(InputType.convolutionalFlat(side, side, 1));
        }
    },
    /** Reads an image a column at a time. */
    LSTM(new Adam(1e-2)) {
        @Override
        void addLayers(NeuralNetConfiguration.ListBuilder layers, int side, double width) {
            layers.layer(new LastTimeStep(new LSTM.Builder()
                            .nOut(scaled(128, width))
                            .activation(Activation.TANH)
                            .build()))
                    .setInputType(InputType.recurrent(side));
        }

        @Override
        DataSet shaped(DataSet flat) {
            INDArray pixels = flat.getFeatures();
            long side = Math.round(Math.sqrt(pixels.size(1)));
            return new DataSet(pixels.reshape(pixels.size(0), side, side), flat.getLabels());
        }
    };

    final IUpdater updater;

    Network(IUpdater updater) {
        this.updater = updater;
    }

    abstract void addLayers(NeuralNetConfiguration.ListBuilder layers, int side, double width);

    DataSet shaped(DataSet flat) {
        return flat;
    }

    MultiLayerNetwork create(int side) {
        return initialised(configuration(DataType.FLOAT, updater, side, 1));
    }

    /** {@code width} scales the number of units in each hidden layer. */
    MultiLayerConfiguration configuration(DataType dtype, IUpdater updater, int side, double width) {
        NeuralNetConfiguration.ListBuilder layers = new NeuralNetConfiguration.Builder()
                .seed(42)
                .dataType(dtype)
                .updater(updater)
                .weightInit(WeightInit.XAVIER)
                .l2(1e-4)
                .list();
        addLayers(layers, side, width);
        return layers.layer(new OutputLayer.Builder(LossFunction.MCXENT)
                        .nOut(Digits.CLASSES)
                        .build())
                .build();
    }

    static MultiLayerNetwork initialised(MultiLayerConfiguration configuration) {
        MultiLayerNetwork network = new MultiLayerNetwork(configuration);
        network.init();
        return network;
    }

    private static void addStage(NeuralNetConfiguration.ListBuilder layers, int channels, PoolingType pooling) {
        layers.layer(new ConvolutionLayer.Builder(5, 5)
                        .nOut(channels)
                        .hasBias(false)
                        .convolutionMode(ConvolutionMode.Same)
                        .activation(Activation.IDENTITY)
                        .build())
                .layer(new BatchNormalization())
                .layer(new ActivationLayer(Activation.RELU))
                .layer(new SubsamplingLayer.Builder(pooling)
                        .kernelSize(2, 2)
                        .stride(2, 2)
                        .build());
    }

    private static int scaled(int units, double width) {
        return Math.max(2, (int) (units * width));
    }
}
