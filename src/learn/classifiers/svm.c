// libsvm's C-SVC with the RBF kernel. The model: gamma and the bias; then each support vector's
// coefficient and values. libsvm's own files are not kept: its reader trusts them.
#include "smartscan/learn/classifier.h"

#include <libsvm/svm.h>
#include <math.h>

enum { GAMMA, BIAS, VECTORS };

static const ss_parameters GRID[] = {{{0x1p-4, 0x1p-6}}, {{0x1p-4, 0x1p-3}}, {{1, 0x1p-6}},
                                     {{1, 0x1p-3}},      {{16, 0x1p-6}},     {{16, 0x1p-3}}};

static void say_nothing(const char *text G_GNUC_UNUSED) {
}

static bool prepare(GError **error G_GNUC_UNUSED) {
    svm_set_print_string_function(say_nothing);
    return true;
}

static void train(const ss_samples *samples, ss_parameters parameters, uint64_t key G_GNUC_UNUSED,
                  GArray *model) {
    size_t columns = samples->columns;
    g_autofree struct svm_node *nodes = g_new(struct svm_node, (samples->rows * (columns + 1)));
    g_autofree struct svm_node **rows = g_new(struct svm_node *, samples->rows);
    g_autofree double *labels = g_new(double, samples->rows);
    for (size_t row = 0; row < samples->rows; row++) {
        rows[row] = nodes + row * (columns + 1);
        for (size_t i = 0; i < columns; i++) {
            rows[row][i] = (struct svm_node){(int)i + 1, ss_samples_row(samples, row)[i]};
        }
        rows[row][columns] = (struct svm_node){.index = -1};
        labels[row] = samples->labels[row];
    }
    struct svm_parameter settings = {.svm_type = C_SVC,
                                     .kernel_type = RBF,
                                     .C = parameters.values[0],
                                     .gamma = parameters.values[1],
                                     .cache_size = 100,
                                     .eps = 1e-3,
                                     .shrinking = true};
    struct svm_model *machine =
        svm_train(&(struct svm_problem){(int)samples->rows, labels, rows}, &settings);
    // libsvm's decision value is positive for the label that it met first.
    double sign = machine->label[0] ? 1 : -1;
    g_array_append_vals(model, (double[]){settings.gamma, -sign * machine->rho[0]}, VECTORS);
    for (int i = 0; i < machine->l; i++) {
        g_array_append_vals(model, &(double){sign * machine->sv_coef[0][i]}, 1);
        g_array_append_vals(model, ss_samples_row(samples, (size_t)machine->sv_indices[i] - 1),
                            (guint)columns);
    }
    svm_free_and_destroy_model(&machine);
}

static bool is_sound(ss_fit fit) {
    return fit.count > VECTORS && (fit.count - VECTORS) % (fit.columns + 1) == 0 &&
           fit.numbers[GAMMA] > 0;
}

static double score(ss_fit fit, const double *row) {
    double sum = fit.numbers[BIAS];
    for (size_t at = VECTORS; at < fit.count; at += fit.columns + 1) {
        const double *vector = fit.numbers + at + 1;
        double distance = 0;
        for (size_t i = 0; i < fit.columns; i++) {
            distance += (row[i] - vector[i]) * (row[i] - vector[i]);
        }
        sum += fit.numbers[at] * exp(-fit.numbers[GAMMA] * distance);
    }
    return sum;
}

const ss_classifier SS_SVM = {"svm",   {"C", "gamma"}, GRID,     G_N_ELEMENTS(GRID),
                              prepare, train,          is_sound, score};
