#include "gradient.h"
#include "smartscan/base/random.h"
#include "smartscan/learn/attention.h"
#include "smartscan/learn/feed_forward.h"

enum { ROWS = 4, WIDTH = 12, HEADS = 3, AREA = ROWS * WIDTH, ROOM = 80000 };
static const ss_dropout DROPOUT = {0.25F, 7};

// The loss is the sum of the outputs, each times its entry of `d_out`.
static struct {
    float *weights, *gradient, *in, *d_in, *out, *d_out, *scratch;
    size_t size, rows;
} net;

static float *random_floats(uint64_t key) {
    float *values = ss_floats_new(ROOM);
    for (size_t i = 0; i < ROOM; i++) {
        values[i] = (float)(ss_uniform(key, i) - 0.5);
    }
    return values;
}

static int set_up(void **state G_GNUC_UNUSED) {
    net = (__typeof__(net)){random_floats(1),
                            ss_floats_new(ROOM),
                            random_floats(2),
                            ss_floats_new(ROOM),
                            ss_floats_new(ROOM),
                            random_floats(3),
                            ss_floats_new(ROOM),
                            0,
                            ROWS};
    return !ss_neural_load(NULL);
}

static int tear_down(void **state G_GNUC_UNUSED) {
    float *arrays[] = {net.weights, net.gradient, net.in,     net.d_in,
                       net.out,     net.d_out,    net.scratch};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
        ss_floats_free(arrays[i]);
    }
    return 0;
}

static double output_loss(void) {
    double loss = 0;
    for (size_t i = 0; i < net.rows * WIDTH; i++) {
        loss += (double)net.out[i] * net.d_out[i];
    }
    return loss;
}

static void assert_both_gradients(loss_function *loss, void *layer) {
    assert_gradient(loss, layer, net.weights, net.gradient, net.size, 1);
    assert_gradient(loss, layer, net.in, net.d_in, AREA, 1);
}

static double dense_loss(void *layer) {
    ss_dense_forward(layer, net.weights, ROWS, net.in, net.out);
    return output_loss();
}

TEST(dense_gradient) {
    ss_dense layer = ss_dense_make(&net.size, 7, WIDTH);
    ss_dense_backward(&layer, net.weights, net.gradient, ROWS, net.in, net.d_out, net.d_in);
    assert_both_gradients(dense_loss, &layer);
}

typedef struct {
    void (*forward)(float *, size_t);
    void (*backward)(const float *, float *, size_t);
} activation;

static double activation_loss(void *layer) {
    memcpy(net.out, net.in, AREA * sizeof(float));
    ((activation *)layer)->forward(net.out, AREA);
    return output_loss();
}

TEST(activation_gradients) {
    activation layers[] = {{ss_relu_forward, ss_relu_backward},
                           {ss_sigmoid_forward, ss_sigmoid_backward}};
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
        activation_loss(&layers[i]);
        memcpy(net.d_in, net.d_out, AREA * sizeof(float));
        layers[i].backward(net.out, net.d_in, AREA);
        assert_gradient(activation_loss, &layers[i], net.in, net.d_in, AREA, 1);
    }
    assert_float_equal(net.out[0], 1 / (1 + expf(-net.in[0])), 1e-6);
}

static double norm_loss(void *layer) {
    memcpy(net.scratch, net.in, AREA * sizeof(float));
    ss_norm_forward(layer, net.weights, ROWS, net.scratch, net.scratch + AREA, net.out);
    return output_loss();
}

TEST(norm_gradient) {
    ss_norm layer = ss_norm_make(&net.size, WIDTH);
    norm_loss(&layer);
    memcpy(net.d_in, net.d_out, AREA * sizeof(float));
    ss_norm_backward(&layer, net.weights, net.gradient, ROWS, net.scratch, net.scratch + AREA,
                     net.d_in);
    assert_both_gradients(norm_loss, &layer);
}

static const ss_keys KEYS[ROWS] = {{1, {0}}, {2, {0, 1}}, {2, {0, 2}}, {4, {0, 1, 2, 3}}};

static double attention_loss(void *layer) {
    ss_attention_forward(layer, KEYS, ROWS, DROPOUT);
    return output_loss();
}

TEST(attention_gradient) {
    ss_attention layer = {WIDTH, HEADS, net.in, net.weights, net.scratch, net.out};
    net.size = 2 * (size_t)AREA;
    for (size_t i = 0; i < net.size; i++) {
        net.weights[i] *= 4;
    }
    attention_loss(&layer);
    ss_attention_backward(&layer, KEYS, ROWS, DROPOUT, net.d_out, net.d_in, net.gradient);
    assert_both_gradients(attention_loss, &layer);
}

static double feed_forward_loss(void *layer) {
    ss_feed_forward_forward(layer, net.weights, net.rows, net.in, DROPOUT, NULL, net.out);
    return output_loss();
}

static void run_feed_forward(const ss_feed_forward *layer) {
    ss_activity activity = ss_activity_new(layer, net.rows);
    ss_feed_forward_forward(layer, net.weights, net.rows, net.in, DROPOUT, &activity, net.out);
    ss_feed_forward_backward(layer, net.weights, net.gradient, net.rows, net.in, DROPOUT, &activity,
                             net.d_out, net.d_in);
    ss_activity_clear(&activity);
}

TEST(feed_forward_gradient) {
    ss_feed_forward layer = ss_feed_forward_make(&net.size, WIDTH, 9);
    run_feed_forward(&layer);
    assert_both_gradients(feed_forward_loss, &layer);
}

TEST(fused_feed_forward_matches_plain_layers_across_tiles) {
    enum { HIDDEN = 270 };
    size_t rows = net.rows = 260, size = 0, area = rows * HIDDEN;
    ss_feed_forward fused = ss_feed_forward_make(&net.size, WIDTH, HIDDEN);
    ss_dense first = ss_dense_make(&size, WIDTH, HIDDEN),
             second = ss_dense_make(&size, HIDDEN, WIDTH);
    g_autofree float *weights = g_new0(float, 2 * size + 2 * area + 2 * rows * WIDTH);
    float *gradient = weights + size, *hidden = gradient + size, *d_hidden = hidden + area;
    float *out = d_hidden + area, *d_in = out + rows * WIDTH;
    memcpy(weights + first.bias, net.weights + fused.first_bias, HIDDEN * sizeof(float));
    memcpy(weights + second.bias, net.weights + fused.second_bias, WIDTH * sizeof(float));
    for (size_t i = 0; i < (size_t)HIDDEN * WIDTH; i++) {
        size_t unit = i / WIDTH, column = i % WIDTH, padded = unit * SS_MOST_WIDTH + column;
        weights[first.matrix + i] = net.weights[fused.first + padded];
        weights[second.matrix + column * HIDDEN + unit] = net.weights[fused.second + padded];
    }
    ss_dense_forward(&first, weights, rows, net.in, hidden);
    ss_relu_forward(hidden, area);
    ss_dropout_apply(DROPOUT, hidden, area);
    ss_dense_forward(&second, weights, rows, hidden, out);
    ss_dense_backward(&second, weights, gradient, rows, hidden, net.d_out, d_hidden);
    ss_dropout_apply(DROPOUT, d_hidden, area);
    ss_relu_backward(hidden, d_hidden, area);
    ss_dense_backward(&first, weights, gradient, rows, net.in, d_hidden, d_in);
    run_feed_forward(&fused);
    for (size_t i = 0; i < rows * WIDTH; i++) {
        assert_float_equal(net.out[i], out[i], 1e-3);
        assert_float_equal(net.d_in[i], d_in[i], 1e-3);
    }
    for (size_t unit = 0; unit < HIDDEN; unit++) {
        assert_float_equal(net.gradient[fused.first + unit * SS_MOST_WIDTH],
                           gradient[first.matrix + unit * WIDTH], 1e-3);
        assert_float_equal(net.gradient[fused.second + unit * SS_MOST_WIDTH],
                           gradient[second.matrix + unit], 1e-3);
    }
}

static const float TARGET[WIDTH] = {[2] = 0.6F, [9] = 0.8F};

static double softmax_loss(void *logits) {
    memcpy(logits, net.in, WIDTH * sizeof(float));
    return ss_softmax_loss(logits, TARGET, WIDTH);
}

static double cosine_loss(void *d_values) {
    return ss_cosine_loss(net.in, TARGET, WIDTH, 2, d_values);
}

TEST(loss_gradients) {
    softmax_loss(net.d_in);
    assert_gradient(softmax_loss, net.scratch, net.in, net.d_in, WIDTH, 1);
    cosine_loss(net.gradient);
    assert_gradient(cosine_loss, net.scratch, net.in, net.gradient, WIDTH, 1);
}

TEST(dropout_keeps_the_mean) {
    size_t dropped = 0;
    memcpy(net.out, net.in, ROOM * sizeof(float));
    ss_dropout_apply(DROPOUT, net.out, ROOM);
    for (size_t i = 0; i < ROOM; i++) {
        dropped += net.out[i] == 0;
        assert_true(net.out[i] == 0 || fabsf(net.out[i] * 0.75F - net.in[i]) < 1e-6);
    }
    assert_in_range(dropped, ROOM * 24 / 100, ROOM * 26 / 100);
}

TEST(adam_first_moves_by_its_rate_and_finds_a_minimum) {
    float weight = 0, gradient = 0, mean = 0, square = 0;
    ss_adam adam = {0.9F, 0.999F, 1e-8F, &mean, &square};
    for (uint64_t step = 1; step <= 500; step++) {
        gradient += 2 * (weight - 3);
        ss_adam_step(&adam, step, 0.1, 1, &weight, &gradient);
        assert_true(step > 1 || fabsf(weight - 0.1F) < 1e-5);
    }
    assert_float_equal(weight, 3, 1e-3);
}

TEST(openblas_starts_no_threads) {
    g_autofree char *status = NULL;
    assert_true(g_file_get_contents("/proc/self/status", &status, NULL, NULL));
    assert_non_null(strstr(status, "Threads:\t1\n"));
}

#define N(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
RUN_TESTS(N(dense_gradient), N(activation_gradients), N(norm_gradient), N(attention_gradient),
          N(feed_forward_gradient), N(fused_feed_forward_matches_plain_layers_across_tiles),
          N(loss_gradients), N(dropout_keeps_the_mean),
          N(adam_first_moves_by_its_rate_and_finds_a_minimum), N(openblas_starts_no_threads))
