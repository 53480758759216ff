// Runs known addresses through the model.
#include "transformer.h"

// Sets `rows` to the row that predicts each word of each address's second half.
static const float *predict(veclm_pass *pass, const ss_ipv6 *addresses, size_t count, size_t *rows,
                            size_t *row_count) {
    g_autofree ss_ipv6 *prefixes = g_new(ss_ipv6, count);
    size_t prefix_count = 0;
    *row_count = 0;
    for (size_t i = 0; i < count; i++) {
        ss_ipv6 difference = i ? addresses[i] ^ addresses[i - 1] : ~(ss_ipv6)0;
        if (difference >> 64) {
            prefixes[prefix_count++] = addresses[i];
        }
        for (size_t k = 0, at = i * SS_HALF; k < SS_HALF; k++, at++) {
            if (i > 0 && difference >> (64 - 4 * k) == 0) {
                rows[at] = rows[at - SS_HALF];
            } else {
                rows[at] = (*row_count)++;
                veclm_set_row(pass, rows[at], addresses[i], SS_HALF + k, prefix_count - 1,
                              k ? rows[at - 1] : 0);
            }
        }
    }
    veclm_encode(pass, prefixes, prefix_count);
    return veclm_decode(pass, 0, *row_count);
}

double veclm_batch_loss(const ss_veclm *model, veclm_pass *pass, const ss_ipv6 *addresses,
                        size_t count, float weight, float *gradient) {
    size_t width = model->settings.width, row_count = 0;
    g_autofree size_t *rows = g_new0(size_t, count * SS_HALF);
    const float *predictions = predict(pass, addresses, count, rows, &row_count);
    g_autofree float *d_predictions = g_new0(float, row_count *width);
    double loss = 0;
    for (size_t i = 0; i < count * SS_HALF; i++) {
        size_t word = ss_word_at(addresses[i / SS_HALF], SS_HALF + i % SS_HALF);
        loss += ss_cosine_loss(predictions + rows[i] * width, model->words + word * width, width,
                               weight, d_predictions + rows[i] * width);
    }
    if (gradient) {
        veclm_backward(pass, d_predictions, gradient);
    }
    return loss;
}

double ss_veclm_loss(const ss_veclm *model, const ss_ipv6 *addresses, size_t count) {
    size_t batch = model->settings.batch;
    g_autoptr(veclm_pass) pass = veclm_pass_new(model, batch, batch * SS_HALF, false);
    double loss = 0;
    for (size_t i = 0; i < count; i += batch) {
        loss += veclm_batch_loss(model, pass, addresses + i, MIN(batch, count - i), 1, NULL);
    }
    return loss / (double)(count * SS_HALF);
}

double *ss_veclm_attention(const ss_veclm *model, ss_ipv6 address, size_t layer) {
    g_autoptr(veclm_pass) pass = veclm_pass_new(model, 1, SS_HALF, false);
    size_t rows[SS_HALF], row_count = 0;
    predict(pass, &address, 1, rows, &row_count);
    const float *shares = veclm_self_attention(pass, layer);
    double *cells = g_new0(double, (size_t)model->settings.heads *SS_HALF *SS_HALF);
    for (size_t head = 0; head < model->settings.heads; head++) {
        for (size_t reader = 0; reader < SS_HALF; reader++) {
            for (size_t read = 0; read <= reader; read++) {
                cells[(head * SS_HALF + reader) * SS_HALF + read] =
                    shares[reader * SS_SHARES + read * SS_MOST_HEADS + head];
            }
        }
    }
    return cells;
}
