#include "transformer.h"
#include "smartscan/base/random.h"

// What a sublayer computed. Only `attention.pairs` is kept by row number; the rest is for the rows
// of the last call.
typedef struct {
    const float *in;
    ss_attention attention;
    ss_activity activity;
    float *sum, *scales, *out;
} sublayer_state;

// The encoder or the decoder.
typedef struct {
    size_t begin, end;   // its sublayers
    size_t first, count; // the rows of the last call
    size_t *words;
    ss_keys *own_keys, *memory_keys;
    float *in;
} stack;

struct veclm_pass {
    const ss_veclm *model;
    bool training;
    uint64_t key;
    stack encoder, decoder;
    sublayer_state *states;
    GPtrArray *arrays;
    float *predictions;
    float *d_stream, *d_memory, *d_branch, *d_blend, *d_queries, *d_pairs;
};

typedef enum { DROP_INPUT, DROP_INSIDE, DROP_RESULT, DROP_SITES } dropout_site;

static ss_dropout dropout_at(const veclm_pass *pass, size_t sublayer, dropout_site site) {
    return (ss_dropout){pass->training ? pass->model->settings.dropout : 0,
                        (uint32_t)ss_hash(pass->key, sublayer * DROP_SITES + site)};
}

static float *new_array(veclm_pass *pass, size_t count) {
    float *array = ss_floats_new(count);
    g_ptr_array_add(pass->arrays, array);
    return array;
}

static stack new_stack(veclm_pass *pass, size_t begin, size_t end, size_t rows,
                       size_t memory_rows) {
    size_t width = pass->model->settings.width;
    for (size_t i = begin; i < end; i++) {
        const veclm_sublayer *sublayer = &pass->model->sublayers[i];
        sublayer_state *state = &pass->states[i];
        if (sublayer->kind != FEED_FORWARD) {
            size_t pairs = sublayer->kind == CROSS_ATTENTION ? memory_rows : rows;
            state->attention = (ss_attention){width,
                                              pass->model->settings.heads,
                                              new_array(pass, rows * width),
                                              new_array(pass, pairs * 2 * width),
                                              new_array(pass, rows * SS_SHARES),
                                              new_array(pass, rows * width)};
        } else if (pass->training) {
            state->activity = ss_activity_new(&sublayer->feed_forward, rows);
        }
        state->sum = new_array(pass, rows * width);
        state->scales = new_array(pass, rows);
        state->out = new_array(pass, rows * width);
    }
    return (stack){.begin = begin,
                   .end = end,
                   .words = g_new(size_t, rows),
                   .own_keys = g_new(ss_keys, rows),
                   .memory_keys = g_new(ss_keys, rows),
                   .in = new_array(pass, rows * width)};
}

veclm_pass *veclm_pass_new(const ss_veclm *model, size_t prefixes, size_t rows, bool training) {
    veclm_pass *pass = g_new0(veclm_pass, 1);
    pass->model = model;
    pass->training = training;
    pass->states = g_new0(sublayer_state, model->sublayer_count);
    pass->arrays = g_ptr_array_new_with_free_func((GDestroyNotify)ss_floats_free);
    size_t memory_rows = prefixes * SS_HALF, area = MAX(rows, memory_rows) * model->settings.width;
    pass->encoder = new_stack(pass, 0, model->decoder_start, memory_rows, 0);
    pass->decoder = new_stack(pass, model->decoder_start, model->sublayer_count, rows, memory_rows);
    pass->predictions = new_array(pass, area);
    if (training) {
        pass->d_stream = new_array(pass, area);
        pass->d_memory = new_array(pass, area);
        pass->d_branch = new_array(pass, area);
        pass->d_blend = new_array(pass, area);
        pass->d_queries = new_array(pass, area);
        pass->d_pairs = new_array(pass, 2 * area);
    }
    return pass;
}

static void clear_stack(stack *rows) {
    g_free(rows->words);
    g_free(rows->own_keys);
    g_free(rows->memory_keys);
}

void veclm_pass_free(veclm_pass *pass) {
    if (pass) {
        for (size_t i = 0; i < pass->model->sublayer_count; i++) {
            ss_activity_clear(&pass->states[i].activity);
        }
        clear_stack(&pass->encoder);
        clear_stack(&pass->decoder);
        g_ptr_array_unref(pass->arrays);
        g_free(pass->states);
        g_free(pass);
    }
}

void veclm_pass_set_key(veclm_pass *pass, uint64_t key) {
    pass->key = key;
}

static const ss_keys *keys_of(const stack *rows, const veclm_sublayer *sublayer) {
    return (sublayer->kind == SELF_ATTENTION ? rows->own_keys : rows->memory_keys) + rows->first;
}

static void attend(veclm_pass *pass, const stack *rows, size_t index) {
    const veclm_sublayer *sublayer = &pass->model->sublayers[index];
    const sublayer_state *state = &pass->states[index];
    const ss_attention *attention = &state->attention;
    const float *weights = pass->model->weights;
    ss_dense_forward(&sublayer->query, weights, rows->count, state->in, attention->queries);
    if (sublayer->kind == SELF_ATTENTION) {
        ss_dense_forward(&sublayer->pair, weights, rows->count, state->in,
                         attention->pairs + rows->first * sublayer->pair.outputs);
    }
    ss_attention_forward(attention, keys_of(rows, sublayer), rows->count,
                         dropout_at(pass, index, DROP_INSIDE));
    ss_dense_forward(&sublayer->merge, weights, rows->count, attention->out, state->sum);
}

static const float *output_of(const veclm_pass *pass, const stack *rows) {
    return pass->states[rows->end - 1].out;
}

static void forward(veclm_pass *pass, stack *rows, size_t first, size_t count) {
    const ss_veclm *model = pass->model;
    size_t width = model->settings.width;
    rows->first = first;
    rows->count = count;
    for (size_t row = 0; row < count; row++) {
        memcpy(rows->in + row * width, model->inputs + rows->words[first + row] * width,
               width * sizeof(float));
    }
    ss_dropout_apply(dropout_at(pass, rows->begin, DROP_INPUT), rows->in, count * width);
    for (size_t i = rows->begin; i < rows->end; i++) {
        const veclm_sublayer *sublayer = &model->sublayers[i];
        sublayer_state *state = &pass->states[i];
        state->in = i == rows->begin ? rows->in : state[-1].out;
        if (sublayer->kind == FEED_FORWARD) {
            ss_feed_forward_forward(&sublayer->feed_forward, model->weights, count, state->in,
                                    dropout_at(pass, i, DROP_INSIDE),
                                    pass->training ? &state->activity : NULL, state->sum);
        } else {
            attend(pass, rows, i);
        }
        ss_dropout_apply(dropout_at(pass, i, DROP_RESULT), state->sum, count * width);
        ss_floats_add(state->sum, state->in, count * width);
        ss_norm_forward(&sublayer->norm, model->weights, count, state->sum, state->scales,
                        state->out);
    }
}

static ss_keys rows_of_prefix(size_t prefix) {
    ss_keys keys = {.count = SS_HALF};
    for (size_t i = 0; i < SS_HALF; i++) {
        keys.rows[i] = (uint32_t)(prefix * SS_HALF + i);
    }
    return keys;
}

void veclm_encode(veclm_pass *pass, const ss_ipv6 *prefixes, size_t count) {
    const ss_veclm *model = pass->model;
    for (size_t row = 0; row < count * SS_HALF; row++) {
        pass->encoder.words[row] = ss_word_at(prefixes[row / SS_HALF], row % SS_HALF);
        pass->encoder.own_keys[row] = rows_of_prefix(row / SS_HALF);
    }
    forward(pass, &pass->encoder, 0, count * SS_HALF);
    for (size_t i = pass->decoder.begin; i < pass->decoder.end; i++) {
        if (model->sublayers[i].kind == CROSS_ATTENTION) {
            ss_dense_forward(&model->sublayers[i].pair, model->weights, count * SS_HALF,
                             output_of(pass, &pass->encoder), pass->states[i].attention.pairs);
        }
    }
}

void veclm_set_row(veclm_pass *pass, size_t row, ss_ipv6 address, size_t position, size_t prefix,
                   size_t parent) {
    stack *rows = &pass->decoder;
    ss_keys *keys = &rows->own_keys[row];
    *keys = position == SS_HALF ? (ss_keys){0} : rows->own_keys[parent];
    keys->rows[keys->count++] = (uint32_t)row;
    rows->memory_keys[row] = rows_of_prefix(prefix);
    rows->words[row] = ss_word_at(address, position - 1);
}

const float *veclm_decode(veclm_pass *pass, size_t first, size_t count) {
    const ss_veclm *model = pass->model;
    forward(pass, &pass->decoder, first, count);
    ss_dense_forward(&model->head, model->weights, count, output_of(pass, &pass->decoder),
                     pass->predictions);
    ss_sigmoid_forward(pass->predictions, count * model->settings.width);
    return pass->predictions;
}

const float *veclm_self_attention(const veclm_pass *pass, size_t layer) {
    return pass->states[pass->decoder.begin + layer * DECODER_PARTS].attention.shares;
}

static void attend_backward(veclm_pass *pass, const stack *rows, size_t index, float *d_stream,
                            float *gradient) {
    const veclm_sublayer *sublayer = &pass->model->sublayers[index];
    const sublayer_state *state = &pass->states[index];
    const float *weights = pass->model->weights;
    bool own = sublayer->kind == SELF_ATTENTION;
    size_t width = pass->model->settings.width, pairs = own ? rows->count : pass->encoder.count;
    memset(pass->d_blend, 0, rows->count * width * sizeof(float));
    memset(pass->d_pairs, 0, pairs * 2 * width * sizeof(float));
    ss_dense_backward(&sublayer->merge, weights, gradient, rows->count, state->attention.out,
                      pass->d_branch, pass->d_blend);
    ss_attention_backward(&state->attention, keys_of(rows, sublayer), rows->count,
                          dropout_at(pass, index, DROP_INSIDE), pass->d_blend, pass->d_queries,
                          pass->d_pairs);
    ss_dense_backward(&sublayer->query, weights, gradient, rows->count, state->in, pass->d_queries,
                      d_stream);
    ss_dense_backward(&sublayer->pair, weights, gradient, pairs,
                      own ? state->in : output_of(pass, &pass->encoder), pass->d_pairs,
                      own ? d_stream : pass->d_memory);
}

static void backward(veclm_pass *pass, const stack *rows, float *d_stream, float *gradient) {
    const ss_veclm *model = pass->model;
    size_t area = rows->count * model->settings.width;
    for (size_t i = rows->end; i-- > rows->begin;) {
        const veclm_sublayer *sublayer = &model->sublayers[i];
        const sublayer_state *state = &pass->states[i];
        ss_norm_backward(&sublayer->norm, model->weights, gradient, rows->count, state->sum,
                         state->scales, d_stream);
        memcpy(pass->d_branch, d_stream, area * sizeof(float));
        ss_dropout_apply(dropout_at(pass, i, DROP_RESULT), pass->d_branch, area);
        if (sublayer->kind == FEED_FORWARD) {
            ss_feed_forward_backward(&sublayer->feed_forward, model->weights, gradient, rows->count,
                                     state->in, dropout_at(pass, i, DROP_INSIDE), &state->activity,
                                     pass->d_branch, d_stream);
        } else {
            attend_backward(pass, rows, i, d_stream, gradient);
        }
    }
}

void veclm_backward(veclm_pass *pass, float *d_predictions, float *gradient) {
    const ss_veclm *model = pass->model;
    size_t width = model->settings.width, count = pass->decoder.count;
    memset(pass->d_stream, 0, count * width * sizeof(float));
    memset(pass->d_memory, 0, pass->encoder.count * width * sizeof(float));
    ss_sigmoid_backward(pass->predictions, d_predictions, count * width);
    ss_dense_backward(&model->head, model->weights, gradient, count,
                      output_of(pass, &pass->decoder), d_predictions, pass->d_stream);
    backward(pass, &pass->decoder, pass->d_stream, gradient);
    backward(pass, &pass->encoder, pass->d_memory, gradient);
}
