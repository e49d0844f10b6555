// Trains a small neural network to read handwritten digits, with ndops doing all the arithmetic.
//
//     digits examples/data/digits.csv
//
// The network is  softmax(relu(pixels · W₁ + b₁) · W₂ + b₂),  trained by Adam on cross-entropy.
// The seed is fixed, and ndops gives the same bits on any thread count, so every run on a given
// CPU learns the same weights. It is then scored twice: as it is, and quantised to int8.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "csv.h"
#include "fail.h"
#include "int8.h"
#include "ops.h"

enum { HIDDEN_UNITS = 128, BATCH_SIZE = 32, EPOCHS = 30, SEED = 1 };

static const float INITIAL_WEIGHT_LIMIT = 0.2f;  // About Glorot's bound for both layers.
static const double LEARNING_RATE = 3e-3, BETA1 = 0.9, BETA2 = 0.999, EPSILON = 1e-8;

static Array new_floats(int64_t rows, int64_t columns) {
    return new_matrix(NDOPS_FLOAT32, rows, columns);
}

// Uniform in [0, 1), from a linear congruential generator: rand() differs between platforms.
static double random_fraction(void) {
    static uint64_t state = SEED;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (double)(state >> 11) * 0x1p-53;
}

// ---- Data ---------------------------------------------------------------------------------------

typedef struct {
    int64_t count;
    Array pixels;   // [count, PIXELS], from 0 to 1.
    Array labels;   // [count, 1]: the digit.
    Array targets;  // [count, DIGITS]: 1 in the digit's column, 0 elsewhere.
} Dataset;

static void shuffle_images(Image *images, int64_t count) {
    for (int64_t i = count - 1; i > 0; i--) {
        const int64_t j = (int64_t)(random_fraction() * (double)(i + 1));
        const Image displaced = images[i];
        images[i] = images[j];
        images[j] = displaced;
    }
}

// Comparing a column of labels with the row 0, 1, …, 9 broadcasts to a one-hot matrix.
static void encode_one_hot(Array labels, Array targets) {
    const Array digits = new_vector(NDOPS_INT64, DIGITS);
    const Array matches = new_matrix(NDOPS_BOOL, axis_length(labels, 0), DIGITS);
    for (int digit = 0; digit < DIGITS; digit++) ((int64_t *)elements(digits))[digit] = digit;
    custom_op("equals", (Call){.in = {labels, digits}, .out = {matches}});
    custom_op("cast", (Call){.in = {matches}, .out = {targets}, INTS(NDOPS_FLOAT32)});
    free_array(digits);
    free_array(matches);
}

static Dataset new_dataset(const Image *images, int64_t count) {
    const Dataset data = {
        .count = count,
        .pixels = new_floats(count, PIXELS),
        .labels = new_matrix(NDOPS_INT64, count, 1),
        .targets = new_floats(count, DIGITS),
    };
    const Array ink = new_matrix(NDOPS_UINT8, count, PIXELS);
    for (int64_t i = 0; i < count; i++) {
        memcpy((uint8_t *)elements(ink) + i * PIXELS, images[i].pixels, PIXELS);
        ((int64_t *)elements(data.labels))[i] = images[i].digit;
    }
    custom_op("cast", (Call){.in = {ink}, .out = {data.pixels}, INTS(NDOPS_FLOAT32)});
    scalar_op(DIVIDE, data.pixels, MAX_INK, data.pixels);
    encode_one_hot(data.labels, data.targets);
    free_array(ink);
    return data;
}

static void free_dataset(Dataset data) {
    free_array(data.pixels);
    free_array(data.labels);
    free_array(data.targets);
}

// ---- Parameters ---------------------------------------------------------------------------------

typedef struct {
    Array value, gradient;
    Array mean, mean_square;  // Adam's running averages of the gradient.
} Parameter;

static Parameter new_parameter(Array value) {
    return (Parameter){value, zeros_like(value), zeros_like(value), zeros_like(value)};
}

static void free_parameter(Parameter p) {
    free_array(p.value);
    free_array(p.gradient);
    free_array(p.mean);
    free_array(p.mean_square);
}

// In one pass, adam_updater refreshes both averages and turns the gradient into the step to take.
static void descend(Parameter p, int64_t iteration) {
    custom_op("adam_updater", (Call){.in = {p.gradient, p.mean_square, p.mean},
                                     .out = {p.gradient, p.mean_square, p.mean},
                                     REALS(LEARNING_RATE, BETA1, BETA2, EPSILON),
                                     INTS(iteration)});
    custom_op("subtract", (Call){.in = {p.value, p.gradient}, .out = {p.value}});
}

// ---- Layers -------------------------------------------------------------------------------------

// matmul's two integer arguments say how to read each operand.
enum { PLAIN = 0, TRANSPOSED = 1 };

typedef struct {
    Parameter weights, bias;
} Layer;

static Layer new_layer(int64_t inputs, int64_t outputs) {
    const Array weights = new_floats(inputs, outputs);
    const Array bias = new_vector(NDOPS_FLOAT32, outputs);
    for (int64_t i = 0; i < inputs * outputs; i++) {
        ((float *)elements(weights))[i] = INITIAL_WEIGHT_LIMIT * (float)(2 * random_fraction() - 1);
    }
    return (Layer){new_parameter(weights), new_parameter(bias)};
}

static void free_layer(Layer layer) {
    free_parameter(layer.weights);
    free_parameter(layer.bias);
}

// out = in · weights + bias
static void apply_layer(Layer layer, Array in, Array out) {
    custom_op("matmul", (Call){.in = {in, layer.weights.value}, .out = {out}});
    custom_op("add", (Call){.in = {out, layer.bias.value}, .out = {out}});
}

// Takes one step, given the layer's input and the loss's gradient at its output.
static void update_layer(Layer layer, Array in, Array error, int64_t iteration) {
    custom_op("matmul",
              (Call){.in = {in, error}, .out = {layer.weights.gradient}, INTS(TRANSPOSED, PLAIN)});
    custom_op("reduce_sum", (Call){.in = {error}, .out = {layer.bias.gradient}, INTS(0)});
    descend(layer.weights, iteration);
    descend(layer.bias, iteration);
}

// ---- The network --------------------------------------------------------------------------------

typedef struct {
    Layer first, second;
} Network;

// Fills `hidden` with the first layer's activations, and `output` with each digit's probability.
static void forward(Network net, Array pixels, Array hidden, Array output) {
    apply_layer(net.first, pixels, hidden);
    scalar_op(RELU, hidden, 0, hidden);
    apply_layer(net.second, hidden, output);
    custom_op("softmax", (Call){.in = {output}, .out = {output}});
}

static void train_on_batch(Network net, Array pixels, Array targets, int64_t iteration) {
    const Array hidden = new_floats(BATCH_SIZE, HIDDEN_UNITS);
    const Array slope = new_floats(BATCH_SIZE, HIDDEN_UNITS);
    const Array hidden_error = new_floats(BATCH_SIZE, HIDDEN_UNITS);
    const Array error = new_floats(BATCH_SIZE, DIGITS);

    // The gradient of mean cross-entropy, before the softmax, is (probabilities - targets) / n.
    forward(net, pixels, hidden, error);
    custom_op("subtract", (Call){.in = {error, targets}, .out = {error}});
    scalar_op(DIVIDE, error, BATCH_SIZE, error);

    // Carry it back through the second layer and the ReLU.
    const Array weights = net.second.weights.value;
    custom_op("matmul",
              (Call){.in = {error, weights}, .out = {hidden_error}, INTS(PLAIN, TRANSPOSED)});
    scalar_op(RELU_DERIVATIVE, hidden, 0, slope);
    custom_op("multiply", (Call){.in = {hidden_error, slope}, .out = {hidden_error}});

    update_layer(net.second, hidden, error, iteration);
    update_layer(net.first, pixels, hidden_error, iteration);

    free_array(hidden);
    free_array(slope);
    free_array(hidden_error);
    free_array(error);
}

static void train(Network net, Dataset data) {
    const int64_t batches = data.count / BATCH_SIZE;
    for (int64_t iteration = 0; iteration < EPOCHS * batches; iteration++) {
        const int64_t first_row = (iteration % batches) * BATCH_SIZE;
        const Array pixels = view_rows(data.pixels, first_row, BATCH_SIZE);
        const Array targets = view_rows(data.targets, first_row, BATCH_SIZE);
        train_on_batch(net, pixels, targets, iteration);
        free_array(pixels);
        free_array(targets);
    }
}

// ---- Scoring ------------------------------------------------------------------------------------

// How many images' highest scores are at their own digits.
static int64_t count_correct(Array scores, Dataset data) {
    const Array guesses = new_matrix(NDOPS_INT64, data.count, 1);
    const Array hits = new_matrix(NDOPS_BOOL, data.count, 1);
    const bool keep_axis = true;
    custom_op("argmax", (Call){.in = {scores}, .out = {guesses}, INTS(1), FLAGS(keep_axis)});
    custom_op("equals", (Call){.in = {guesses, data.labels}, .out = {hits}});
    const int64_t correct = count_nonzero(hits);
    free_array(guesses);
    free_array(hits);
    return correct;
}

static int64_t score(Network net, Dataset data) {
    const Array hidden = new_floats(data.count, HIDDEN_UNITS);
    const Array probabilities = new_floats(data.count, DIGITS);
    forward(net, data.pixels, hidden, probabilities);
    const int64_t correct = count_correct(probabilities, data);
    free_array(hidden);
    free_array(probabilities);
    return correct;
}

// The range of each activation is taken from a run in float32 on other images, `calibration`.
static int64_t score_in_int8(Network net, Dataset calibration, Dataset data) {
    const Array hidden = new_floats(calibration.count, HIDDEN_UNITS);
    const Array logits = new_floats(calibration.count, DIGITS);
    apply_layer(net.first, calibration.pixels, hidden);
    scalar_op(RELU, hidden, 0, hidden);
    apply_layer(net.second, hidden, logits);
    const Coding in = choose_coding(calibration.pixels);
    const Coding middle = choose_coding(hidden), out = choose_coding(logits);

    // The middle range starts at zero, so saturation is the ReLU. Softmax would change no ranking.
    const Layer a = net.first, b = net.second;
    const Array pixel_codes = quantise(data.pixels, in);
    const Array hidden_codes = apply_in_int8(pixel_codes, in, a.weights.value, a.bias.value, middle);
    const Array scores = apply_in_int8(hidden_codes, middle, b.weights.value, b.bias.value, out);
    const int64_t correct = count_correct(scores, data);

    const Array used[] = {hidden, logits, pixel_codes, hidden_codes, scores};
    for (size_t i = 0; i < sizeof used / sizeof *used; i++) free_array(used[i]);
    return correct;
}

static void print_accuracy(const char *label, int64_t correct, int64_t count) {
    printf("%-18s %.1f%% (%" PRId64 " of %" PRId64 ")\n", label,
           100.0 * (double)correct / (double)count, correct, count);
}

// ---- The program --------------------------------------------------------------------------------

static double seconds_now(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(int argc, char **argv) {
    if (argc != 2) fail("expected one argument, the path of digits.csv");
    int64_t count;
    Image *images = read_images(argv[1], &count);
    if (count < 2 * BATCH_SIZE) {
        fail("%s has %" PRId64 " images; at least %d are needed", argv[1], count, 2 * BATCH_SIZE);
    }

    // About four fifths of the images, in whole batches, train the network. It meets the rest
    // only when it is scored.
    shuffle_images(images, count);
    const int64_t training_count = count * 4 / 5 / BATCH_SIZE * BATCH_SIZE;
    const Dataset training = new_dataset(images, training_count);
    const Dataset held_out = new_dataset(images + training_count, count - training_count);
    free(images);

    Network net;
    net.first = new_layer(PIXELS, HIDDEN_UNITS);
    net.second = new_layer(HIDDEN_UNITS, DIGITS);

    const double start = seconds_now();
    train(net, training);
    const double seconds = seconds_now() - start;

    printf("ndops %s: a %d-%d-%d network, %d epochs over %" PRId64 " handwritten digits\n",
           ndops_version(), PIXELS, HIDDEN_UNITS, DIGITS, EPOCHS, training.count);
    print_accuracy("held-out accuracy:", score(net, held_out), held_out.count);
    print_accuracy("the same in int8:", score_in_int8(net, training, held_out), held_out.count);
    printf("training time:     %.3f s\n", seconds);
    printf("CPU level:         %s\n", ndops_cpu_level());
    printf("threads:           %d\n", ompGetMaxThreads());

    free_layer(net.first);
    free_layer(net.second);
    free_dataset(training);
    free_dataset(held_out);
    return EXIT_SUCCESS;
}
