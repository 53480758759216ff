// One hidden ReLU layer, trained with Adam on the log loss. The model: the output's bias; then for
// each hidden unit, its weight in the output, its bias and its inputs' weights.
#include "smartscan/base/random.h"
#include "smartscan/learn/classifier.h"
#include "smartscan/learn/neural.h"

#include <math.h>
#include <string.h>

enum { EPOCHS = 60, BATCH = 200 };
enum { OUTPUT_WEIGHT, BIAS, INPUT_WEIGHTS };

static const double LEARNING_RATE = 0.01;
static const ss_parameters GRID[] = {{{6}}, {{16}}};

typedef struct {
    ss_dense hidden, output;
    float *weights, *gradient;
    float *in, *units, *d_units, *out; // for one batch
} network;

static void add_gradient(const network *net, const ss_samples *samples, const uint32_t *rows,
                         size_t count) {
    size_t columns = samples->columns, cells = count * net->hidden.outputs;
    for (size_t i = 0; i < count; i++) {
        for (size_t column = 0; column < columns; column++) {
            net->in[i * columns + column] = (float)ss_samples_row(samples, rows[i])[column];
        }
    }
    ss_dense_forward(&net->hidden, net->weights, count, net->in, net->units);
    ss_relu_forward(net->units, cells);
    ss_dense_forward(&net->output, net->weights, count, net->units, net->out);
    ss_sigmoid_forward(net->out, count);
    for (size_t i = 0; i < count; i++) {
        net->out[i] = (net->out[i] - (float)samples->labels[rows[i]]) / (float)count;
    }
    memset(net->d_units, 0, cells * sizeof(float));
    ss_dense_backward(&net->output, net->weights, net->gradient, count, net->units, net->out,
                      net->d_units);
    ss_relu_backward(net->units, net->d_units, cells);
    ss_dense_backward(&net->hidden, net->weights, net->gradient, count, net->in, net->d_units,
                      NULL);
}

static void append_weights(GArray *model, const float *weights, size_t count) {
    for (size_t i = 0; i < count; i++) {
        g_array_append_vals(model, &(double){weights[i]}, 1);
    }
}

static void train(const ss_samples *samples, ss_parameters parameters, uint64_t key,
                  GArray *model) {
    size_t size = 0, units = (size_t)parameters.values[0], columns = samples->columns;
    network net = {.hidden = ss_dense_make(&size, columns, units)};
    net.output = ss_dense_make(&size, units, 1);
    ss_adam adam = {.beta1 = 0.9F, .beta2 = 0.999F, .epsilon = 1e-8F};
    const struct {
        float **floats;
        size_t count;
    } buffers[] = {
        {&net.weights, size},          {&net.gradient, size},      {&adam.mean, size},
        {&adam.square, size},          {&net.in, BATCH * columns}, {&net.units, BATCH * units},
        {&net.d_units, BATCH * units}, {&net.out, BATCH}};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++) {
        *buffers[i].floats = ss_floats_new(buffers[i].count);
    }
    ss_dense_randomize(&net.hidden, net.weights, ss_hash(key, 0));
    ss_dense_randomize(&net.output, net.weights, ss_hash(key, 1));

    for (uint64_t epoch = 0, step = 0; epoch < EPOCHS; epoch++) {
        ss_permutation order = ss_permutation_make(samples->rows, ss_hash(key, 2 + epoch));
        for (size_t first = 0; first < samples->rows; first += BATCH) {
            uint32_t rows[BATCH];
            size_t count = MIN(BATCH, samples->rows - first);
            for (size_t i = 0; i < count; i++) {
                rows[i] = (uint32_t)ss_permutation_at(&order, first + i);
            }
            add_gradient(&net, samples, rows, count);
            ss_adam_step(&adam, ++step, LEARNING_RATE, size, net.weights, net.gradient);
        }
    }

    append_weights(model, net.weights + net.output.bias, 1);
    for (size_t unit = 0; unit < units; unit++) {
        append_weights(model, net.weights + net.output.matrix + unit, 1);
        append_weights(model, net.weights + net.hidden.bias + unit, 1);
        append_weights(model, net.weights + net.hidden.matrix + unit * columns, columns);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++) {
        ss_floats_free(*buffers[i].floats);
    }
}

static bool is_sound(ss_fit fit) {
    return fit.count > 1 && (fit.count - 1) % (INPUT_WEIGHTS + fit.columns) == 0;
}

static double score(ss_fit fit, const double *row) {
    double logit = fit.numbers[0];
    for (size_t at = 1; at < fit.count; at += INPUT_WEIGHTS + fit.columns) {
        const double *unit = fit.numbers + at;
        double sum = unit[BIAS];
        for (size_t i = 0; i < fit.columns; i++) {
            sum += unit[INPUT_WEIGHTS + i] * row[i];
        }
        logit += unit[OUTPUT_WEIGHT] * fmax(sum, 0);
    }
    return logit;
}

const ss_classifier SS_MLP = {"mlp",          {"units"}, GRID,     G_N_ELEMENTS(GRID),
                              ss_neural_load, train,     is_sound, score};
