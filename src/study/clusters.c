#include "smartscan/study/clusters.h"
#include "dbscan.h"
#include "smartscan/base/random.h"
#include "smartscan/learn/neural.h"
#include "tsne.h"

enum { CLUSTER_LEAST = 10, PLOTTED_HEADS = 4, WORD_TEXT = 3, GROUP_NYBBLES = 4 };

// Points in the plane, each with a label.
typedef struct {
    size_t count;
    double *x, *y;
    size_t *labels;
} picture;

static picture picture_of(const float *vectors, size_t count, size_t width, uint64_t key) {
    picture points = {count, g_new(double, count), g_new(double, count), g_new0(size_t, count)};
    tsne(vectors, count, width, key, points.x, points.y);
    return points;
}

static void picture_clear(picture *points) {
    g_free(points->x);
    g_free(points->y);
    g_free(points->labels);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(picture, picture_clear)

static ss_plot *add_scatter(ss_report *report, const char *name, const char *caption) {
    return ss_report_plot(report,
                          ss_plot_new(name, caption, SS_POINTS, (ss_axis){.label = "t-SNE 1"},
                                      (ss_axis){.label = "t-SNE 2"}));
}

// Returns how many points have the label.
static size_t add_cloud(ss_plot *plot, const char *name, const picture *points, size_t label) {
    g_autofree double *x = g_new(double, points->count), *y = g_new(double, points->count);
    size_t count = 0;
    for (size_t i = 0; i < points->count; i++) {
        x[count] = points->x[i];
        y[count] = points->y[i];
        count += points->labels[i] == label;
    }
    if (count > 0) {
        ss_plot_series(plot, name, x, y, count);
    }
    return count;
}

static void add_place(ss_table *table, const picture *points, size_t i) {
    ss_table_number(table, points->x[i], 3);
    ss_table_number(table, points->y[i], 3);
}

// As the paper writes it: the value, then the position in base 32.
static char *spell_word(char *text, size_t word) {
    static const char DIGITS[] = "0123456789abcdefghijklmnopqrstuv";
    g_snprintf(text, WORD_TEXT, "%c%c", DIGITS[word % 16], DIGITS[word / 16]);
    return text;
}

static void draw_words(const ss_veclm *model, uint64_t key, ss_report *report) {
    size_t width = ss_veclm_settings_of(model)->width, words[SS_WORDS], count = 0;
    g_autofree float *vectors = g_new(float, SS_WORDS *width);
    for (size_t word = 0; word < SS_WORDS; word++) {
        if (ss_veclm_word(model, word)) {
            memcpy(vectors + count * width, ss_veclm_word(model, word), width * sizeof *vectors);
            words[count++] = word;
        }
    }
    g_auto(picture) points = picture_of(vectors, count, width, key);
    ss_report_heading(report, "Words");
    ss_plot *plot = add_scatter(report, "words", "Word vectors, by their nybble's position.");
    ss_table *table =
        ss_report_data(report, ss_table_new("words", "Each word's place.",
                                            (const char *[]){"word", "x", "y", NULL}));
    for (size_t i = 0; i < count; i++) {
        char text[WORD_TEXT];
        points.labels[i] = words[i] / 16 / GROUP_NYBBLES;
        ss_table_text(table, "%s", spell_word(text, words[i]));
        add_place(table, &points, i);
    }
    for (size_t first = 0; first < SS_NYBBLES; first += GROUP_NYBBLES) {
        g_autofree char *name = g_strdup_printf("%zu to %zu", first, first + GROUP_NYBBLES - 1);
        add_cloud(plot, name, &points, first / GROUP_NYBBLES);
    }
}

// The sum of an address's word vectors; without a model, of its one-hot words.
static picture place_addresses(const ss_veclm *model, const ss_ipv6 *addresses, size_t count,
                               uint64_t key) {
    size_t width = model ? ss_veclm_settings_of(model)->width : SS_WORDS;
    g_autofree float *vectors = g_new0(float, count *width);
    for (size_t i = 0; i < count; i++) {
        for (size_t position = 0; position < SS_NYBBLES; position++) {
            size_t word = ss_word_at(addresses[i], position);
            if (!model) {
                vectors[i * width + word] = 1;
            } else if (ss_veclm_word(model, word)) {
                ss_floats_add(vectors + i * width, ss_veclm_word(model, word), width);
            }
        }
    }
    return picture_of(vectors, count, width, key);
}

static void draw_addresses(const ss_veclm *model, const ss_ipv6 *addresses, size_t count,
                           uint64_t key, ss_report *report, ss_table *summary) {
    const char *encoding = model ? "IPv62Vec" : "one-hot";
    const char *name = model ? "addresses-ipv62vec" : "addresses-one-hot";
    g_auto(picture) points = place_addresses(model, addresses, count, key);
    double radius = dbscan_radius(points.x, points.y, count, CLUSTER_LEAST);
    size_t clusters = dbscan(points.x, points.y, count, radius, CLUSTER_LEAST, points.labels);
    g_autofree char *caption = g_strdup_printf("Addresses as %s vectors, by cluster.", encoding);
    ss_plot *plot = add_scatter(report, name, caption);
    for (size_t label = 1; label <= clusters; label++) {
        g_autofree char *number = g_strdup_printf("%zu", label);
        add_cloud(plot, number, &points, label);
    }
    size_t noise = add_cloud(plot, "noise", &points, 0);
    ss_table *table = ss_report_data(
        report,
        ss_table_new(name, caption, (const char *[]){"address", "cluster", "x", "y", NULL}));
    for (size_t i = 0; i < count; i++) {
        char text[SS_IPV6_TEXT];
        ss_ipv6_format(text, addresses[i]);
        ss_table_text(table, "%s", text);
        ss_table_number(table, (double)points.labels[i], 0);
        add_place(table, &points, i);
    }
    ss_table_text(summary, "%s", encoding);
    ss_table_number(summary, (double)count, 0);
    ss_table_number(summary, (double)clusters, 0);
    ss_table_share(summary, (double)noise / (double)count);
    ss_table_number(summary, radius, 2);
}

static void draw_attention(const ss_veclm *model, ss_ipv6 address, ss_report *report) {
    const ss_veclm_settings *settings = ss_veclm_settings_of(model);
    size_t layer = MAX(settings->layers, 2) - 2; // the paper shows the fifth of six
    g_autofree double *cells = ss_veclm_attention(model, address, layer);
    char words[SS_HALF][WORD_TEXT], text[SS_IPV6_TEXT];
    const char *names[SS_HALF + 1] = {0};
    for (size_t i = 0; i < SS_HALF; i++) {
        names[i] = spell_word(words[i], ss_word_at(address, SS_HALF - 1 + i));
    }
    ss_ipv6_format(text, address);
    ss_report_heading(report, "Attention");
    for (size_t head = 0; head < MIN(settings->heads, PLOTTED_HEADS); head++) {
        g_autofree char *name = g_strdup_printf("attention-%zu", head + 1);
        g_autofree char *caption = g_strdup_printf(
            "The decoder's self-attention on %s: layer %zu, head %zu.", text, layer + 1, head + 1);
        ss_plot *plot = ss_plot_new(name, caption, SS_HEAT_MAP,
                                    (ss_axis){.label = "Word attended to", .names = names},
                                    (ss_axis){.label = "Latest word", .names = names});
        ss_plot_cells(ss_report_plot(report, plot), "Attention", cells + head * SS_HALF * SS_HALF,
                      SS_HALF, SS_HALF);
    }
}

const ss_table *ss_study_clusters(const ss_veclm *model, const GArray *seeds,
                                  const ss_clusters_options *options, ss_report *report) {
    uint64_t key = ss_derive_key(options->seed, "clusters");
    size_t count = MIN(options->sample, seeds->len);
    ss_permutation order = ss_permutation_make(seeds->len, key);
    g_autofree ss_ipv6 *sample = g_new0(ss_ipv6, count);
    for (size_t i = 0; i < count; i++) {
        sample[i] = g_array_index(seeds, ss_ipv6, ss_permutation_at(&order, i));
    }
    draw_words(model, key, report);
    ss_report_heading(report, "Addresses");
    ss_table *summary =
        ss_report_table(report, ss_table_new("clusters", "DBSCAN's clusters in each t-SNE picture.",
                                             (const char *[]){"encoding", "addresses", "clusters",
                                                              "noise", "radius", NULL}));
    draw_addresses(model, sample, count, key, report, summary);
    draw_addresses(NULL, sample, count, key, report, summary);
    draw_attention(model, options->attended ? *options->attended : sample[0], report);
    return summary;
}
