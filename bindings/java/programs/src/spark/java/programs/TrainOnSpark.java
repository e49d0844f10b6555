package programs;

import java.io.IOException;
import java.util.Collections;
import java.util.TreeSet;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.spark.api.RDDTrainingApproach;
import org.deeplearning4j.spark.impl.multilayer.SparkDl4jMultiLayer;
import org.deeplearning4j.spark.impl.paramavg.ParameterAveragingTrainingMaster;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** Trains the MLP by parameter averaging on two workers. System properties say where the cluster is. */
public final class TrainOnSpark {
    private static final int WORKERS = 2;
    private static final int BATCH = 32;
    private static final int EPOCHS = 6;

    private TrainOnSpark() {}

    public static void main(String[] arguments) throws IOException {
        Digits digits = new Digits(DataType.FLOAT);
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("digits"))) {
            ParameterAveragingTrainingMaster master = new ParameterAveragingTrainingMaster.Builder(WORKERS, BATCH)
                    .batchSizePerWorker(BATCH)
                    .averagingFrequency(11)
                    .rddTrainingApproach(RDDTrainingApproach.Direct)
                    .rngSeed(1)
                    .build();
            SparkDl4jMultiLayer trainer = new SparkDl4jMultiLayer(spark, Network.MLP.create(Digits.SIDE), master);
            JavaRDD<DataSet> batches = spark.parallelize(digits.training.batchBy(BATCH), WORKERS);
            for (int epoch = 0; epoch < EPOCHS; epoch++) {
                trainer.fit(batches);
            }
            MultiLayerNetwork network = trainer.getNetwork();
            Train.reportPredictions("MLP", network.output(digits.heldOut.getFeatures()), digits);
            Report.of(
                    "executors",
                    () -> new TreeSet<>(spark.parallelize(Collections.nCopies(16, 0), 16)
                            .map(unused -> SparkEnv.get().executorId() + " "
                                    + Nd4j.getBackend().getClass().getSimpleName())
                            .collect()));
        }
    }
}
