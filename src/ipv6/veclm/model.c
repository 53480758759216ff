// A model's layout and its file.
#include "model.h"
#include "smartscan/base/random.h"
#include "smartscan/learn/attention.h"

#include <math.h>

const ss_veclm_settings SS_VECLM_PAPER = {.width = 100,
                                          .heads = 10,
                                          .layers = 6,
                                          .hidden = 2048,
                                          .word_steps = 400,
                                          .batch = 100,
                                          .dropout = 0.1F};

enum { VERSION = 1, MOST_LAYERS = 12, MOST_HIDDEN = 8192, MOST_BATCH = 1000, DIGEST_BYTES = 64 };
#define MAGIC "smartscan-6veclm"

typedef struct {
    char magic[sizeof MAGIC - 1];
    uint64_t version;
    ss_veclm_settings settings;
    uint64_t steps;
    char seeds[DIGEST_BYTES];
} file_header;
G_STATIC_ASSERT(sizeof(file_header) == 136 && G_BYTE_ORDER == G_LITTLE_ENDIAN);

static bool check_settings(const ss_veclm_settings *settings, GError **error) {
    if (settings->layers < 1 || settings->layers > MOST_LAYERS || settings->hidden < 1 ||
        settings->hidden > MOST_HIDDEN) {
        return ss_fail(error, "a model has 1 to %d layers, and 1 to %d feed-forward units in each",
                       MOST_LAYERS, MOST_HIDDEN);
    }
    return (settings->heads >= 1 && settings->heads <= SS_MOST_HEADS && settings->width >= 1 &&
            settings->width <= SS_MOST_WIDTH && settings->width % settings->heads == 0 &&
            settings->batch >= 1 && settings->batch <= MOST_BATCH && settings->dropout >= 0 &&
            settings->dropout < 1) ||
           ss_fail(error, "the model's width, heads, batch or dropout are out of range");
}

static veclm_sublayer make_sublayer(ss_veclm *model, sublayer_kind kind) {
    size_t width = model->settings.width;
    veclm_sublayer sublayer = {.kind = kind};
    if (kind == FEED_FORWARD) {
        sublayer.feed_forward = ss_feed_forward_make(&model->size, width, model->settings.hidden);
    } else {
        sublayer.query = ss_dense_make(&model->size, width, width);
        sublayer.pair = ss_dense_make(&model->size, width, 2 * width);
        sublayer.merge = ss_dense_make(&model->size, width, width);
    }
    sublayer.norm = ss_norm_make(&model->size, width);
    return sublayer;
}

static size_t block_size(const ss_veclm *model) {
    return (size_t)SS_WORDS * model->settings.width + 3 * model->size;
}

static ss_veclm *lay_out(const ss_veclm_settings *settings) {
    static const sublayer_kind ENCODER[] = {SELF_ATTENTION, FEED_FORWARD};
    static const sublayer_kind DECODER[] = {SELF_ATTENTION, CROSS_ATTENTION, FEED_FORWARD};
    ss_veclm *model = g_new0(ss_veclm, 1);
    model->settings = *settings;
    size_t start = model->decoder_start = (size_t)settings->layers * ENCODER_PARTS;
    model->sublayer_count = start + (size_t)settings->layers * DECODER_PARTS;
    model->sublayers = g_new(veclm_sublayer, model->sublayer_count);
    for (size_t i = 0; i < model->sublayer_count; i++) {
        model->sublayers[i] = make_sublayer(
            model, i < start ? ENCODER[i % ENCODER_PARTS] : DECODER[(i - start) % DECODER_PARTS]);
    }
    model->head = ss_dense_make(&model->size, settings->width, settings->width);
    return model;
}

static void allocate(ss_veclm *model) {
    const ss_veclm_settings *settings = &model->settings;
    model->words = ss_floats_new(block_size(model));
    model->weights = model->words + (size_t)SS_WORDS * settings->width;
    model->mean = model->weights + model->size;
    model->square = model->mean + model->size;
    model->inputs = ss_floats_new((size_t)SS_WORDS * settings->width);
}

static void derive_inputs(ss_veclm *model) {
    size_t width = model->settings.width;
    for (size_t word = 0; word < SS_WORDS; word++) {
        const float *vector = model->words + word * width;
        model->known[word] = ss_dot(vector, vector, width) > 0;
        size_t position = word / 16;
        for (size_t i = 0; i < width; i++) {
            double angle = (double)position / pow(10000, (double)(i - i % 2) / (double)width);
            model->inputs[word * width + i] =
                (float)(vector[i] * sqrt((double)width) + (i % 2 ? cos(angle) : sin(angle)));
        }
    }
}

static void randomize(ss_veclm *model) {
    uint64_t key = ss_derive_key(model->settings.seed, "6veclm weights");
    for (size_t i = 0; i < model->sublayer_count; i++) {
        const veclm_sublayer *sublayer = &model->sublayers[i];
        if (sublayer->kind == FEED_FORWARD) {
            ss_feed_forward_randomize(&sublayer->feed_forward, model->weights, key);
        } else {
            ss_dense_randomize(&sublayer->query, model->weights, key);
            ss_dense_randomize(&sublayer->pair, model->weights, key);
            ss_dense_randomize(&sublayer->merge, model->weights, key);
        }
        ss_norm_reset(&sublayer->norm, model->weights);
    }
    ss_dense_randomize(&model->head, model->weights, key);
}

ss_digest veclm_seeds_digest(const GArray *seeds) {
    return ss_digest_of(seeds->data, seeds->len * sizeof(ss_ipv6));
}

ss_veclm *ss_veclm_new(const ss_veclm_settings *settings, const GArray *seeds, GError **error) {
    if (seeds->len < SS_VECLM_LEAST_SEEDS) {
        ss_fail(error, "too few seeds: 6VecLM needs at least %d distinct ones, and got %u",
                SS_VECLM_LEAST_SEEDS, seeds->len);
        return NULL;
    }
    if (!check_settings(settings, error) || !ss_neural_load(error)) {
        return NULL;
    }
    ss_veclm *model = lay_out(settings);
    allocate(model);
    model->seeds = veclm_seeds_digest(seeds);
    veclm_learn_words(settings, seeds, model->words);
    derive_inputs(model);
    randomize(model);
    return model;
}

bool ss_veclm_save(const ss_veclm *model, const char *path, GError **error) {
    file_header header = {MAGIC, VERSION, model->settings, model->steps, {0}};
    memcpy(header.seeds, model->seeds.hex, DIGEST_BYTES);
    size_t size = sizeof header + block_size(model) * sizeof(float);
    g_autofree char *bytes = g_malloc(size + DIGEST_BYTES);
    memcpy(bytes, &header, sizeof header);
    memcpy(bytes + sizeof header, model->words, size - sizeof header);
    ss_digest digest = ss_digest_of(bytes, size);
    memcpy(bytes + size, digest.hex, DIGEST_BYTES);
    return g_file_set_contents(path, bytes, (gssize)(size + DIGEST_BYTES), error);
}

static ss_veclm *parse(const char *bytes, size_t length, GError **error) {
    file_header header = {0};
    if (length >= sizeof header) {
        memcpy(&header, bytes, sizeof header);
    }
    if (memcmp(header.magic, MAGIC, sizeof header.magic) != 0) {
        ss_fail(error, "not a 6VecLM model; make one with smartscan ipv6 train");
        return NULL;
    }
    if (header.version != VERSION) {
        ss_fail(error, "the model has format %" G_GUINT64_FORMAT ", and this smartscan reads %d",
                header.version, VERSION);
        return NULL;
    }
    g_autoptr(ss_veclm) model =
        check_settings(&header.settings, NULL) ? lay_out(&header.settings) : NULL;
    size_t size = length - DIGEST_BYTES;
    if (!model || size != sizeof header + block_size(model) * sizeof(float) ||
        memcmp(ss_digest_of(bytes, size).hex, bytes + size, DIGEST_BYTES) != 0) {
        ss_fail(error, "the model is corrupt or cut short; copy or train it again");
        return NULL;
    }
    allocate(model);
    model->steps = header.steps;
    memcpy(model->seeds.hex, header.seeds, DIGEST_BYTES);
    memcpy(model->words, bytes + sizeof header, size - sizeof header);
    derive_inputs(model);
    return g_steal_pointer(&model);
}

ss_veclm *ss_veclm_load(const char *path, GArray *sources, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        ss_fail(error, "%s is not a file; make a model with smartscan ipv6 train", path);
        return NULL;
    }
    g_autoptr(GMappedFile) file =
        ss_neural_load(error) ? g_mapped_file_new(path, FALSE, error) : NULL;
    if (!file) {
        return NULL;
    }
    const char *bytes = g_mapped_file_get_contents(file);
    ss_veclm *model = parse(bytes, g_mapped_file_get_length(file), error);
    if (!model) {
        g_prefix_error(error, "%s: ", path);
    } else if (sources) {
        *ss_sources_add(sources, "model", path) =
            ss_digest_of(bytes, g_mapped_file_get_length(file));
    }
    return model;
}

void ss_veclm_free(ss_veclm *model) {
    if (model) {
        g_free(model->sublayers);
        ss_floats_free(model->words);
        ss_floats_free(model->inputs);
        g_free(model);
    }
}

const ss_veclm_settings *ss_veclm_settings_of(const ss_veclm *model) {
    return &model->settings;
}

uint64_t ss_veclm_steps(const ss_veclm *model) {
    return model->steps;
}

const float *ss_veclm_word(const ss_veclm *model, size_t word) {
    return model->known[word] ? model->words + word * model->settings.width : NULL;
}
