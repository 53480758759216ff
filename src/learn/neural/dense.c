#include "kernels.h"
#include "smartscan/base/random.h"

ss_dense ss_dense_make(size_t *size, size_t inputs, size_t outputs) {
    size_t matrix = ss_weights_reserve(size, inputs * outputs);
    return (ss_dense){inputs, outputs, matrix, ss_weights_reserve(size, outputs)};
}

void ss_dense_randomize(const ss_dense *layer, float *weights, uint64_t key) {
    ss_weights_randomize(weights + layer->matrix, layer->outputs, layer->inputs, layer->inputs,
                         ss_hash(key, layer->matrix));
}

void ss_dense_forward(const ss_dense *layer, const float *weights, size_t rows, const float *in,
                      float *out) {
    size_t inputs = layer->inputs, outputs = layer->outputs;
    for (size_t row = 0; row < rows; row++) {
        memcpy(out + row * outputs, weights + layer->bias, outputs * sizeof *out);
    }
    ss_multiply((ss_factor){in, inputs, false}, (ss_factor){weights + layer->matrix, inputs, true},
                rows, inputs, outputs, 1, out, outputs);
}

void ss_dense_backward(const ss_dense *layer, const float *weights, float *gradient, size_t rows,
                       const float *in, const float *d_out, float *d_in) {
    size_t inputs = layer->inputs, outputs = layer->outputs;
    for (size_t row = 0; row < rows; row++) {
        ss_floats_add(gradient + layer->bias, d_out + row * outputs, outputs);
    }
    ss_multiply((ss_factor){d_out, outputs, true}, (ss_factor){in, inputs, false}, outputs, rows,
                inputs, 1, gradient + layer->matrix, inputs);
    if (d_in) {
        ss_multiply((ss_factor){d_out, outputs, false},
                    (ss_factor){weights + layer->matrix, inputs, false}, rows, outputs, inputs, 1,
                    d_in, inputs);
    }
}
