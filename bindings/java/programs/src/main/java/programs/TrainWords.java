package programs;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.deeplearning4j.models.embeddings.learning.impl.elements.CBOW;
import org.deeplearning4j.models.embeddings.learning.impl.elements.SkipGram;
import org.deeplearning4j.models.word2vec.Word2Vec;
import org.deeplearning4j.text.sentenceiterator.CollectionSentenceIterator;
import org.deeplearning4j.text.tokenization.tokenizerfactory.DefaultTokenizerFactory;

/** Trains Word2Vec, on several threads, on sentences that each keep to one topic's words. */
public final class TrainWords {
    private static final int TOPICS = 4;
    private static final int WORDS = 6;

    private TrainWords() {}

    public static void main(String[] arguments) {
        for (boolean negative : new boolean[] {false, true}) {
            String objective = negative ? ", negative sampling" : ", hierarchical softmax";
            Report.of(
                    "skip-gram" + objective,
                    () -> similarities(builder(negative).elementsLearningAlgorithm(new SkipGram<>())));
            Report.of(
                    "CBOW" + objective, () -> similarities(builder(negative).elementsLearningAlgorithm(new CBOW<>())));
        }
    }

    private static Word2Vec.Builder builder(boolean negative) {
        return new Word2Vec.Builder()
                .seed(42)
                .minWordFrequency(1)
                .layerSize(16)
                .windowSize(3)
                .epochs(2)
                .workers(4)
                .useHierarchicSoftmax(!negative)
                .negativeSample(negative ? 5 : 0)
                .iterate(new CollectionSentenceIterator(corpus()))
                .tokenizerFactory(new DefaultTokenizerFactory());
    }

    /** Of every word with every other, topic by topic. */
    private static double[][] similarities(Word2Vec.Builder builder) {
        Word2Vec model = builder.build();
        model.fit();
        double[][] table = new double[TOPICS * WORDS][TOPICS * WORDS];
        for (int row = 0; row < table.length; row++) {
            for (int column = 0; column < table.length; column++) {
                table[row][column] = model.similarity("word" + row, "word" + column);
            }
        }
        return table;
    }

    private static List<String> corpus() {
        Random random = new Random(1);
        List<String> sentences = new ArrayList<>();
        for (int number = 0; number < 600; number++) {
            StringBuilder sentence = new StringBuilder();
            for (int place = 0; place < 8; place++) {
                sentence.append(" word").append(number % TOPICS * WORDS + random.nextInt(WORDS));
            }
            sentences.add(sentence.toString().trim());
        }
        return sentences;
    }
}
