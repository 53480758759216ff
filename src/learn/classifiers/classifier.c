#include "smartscan/learn/classifier.h"

#include <string.h>

const ss_classifier *const SS_CLASSIFIERS[SS_CLASSIFIER_COUNT] = {
    &SS_NAIVE_BAYES, &SS_DECISION_TREE, &SS_RANDOM_FOREST, &SS_SVM, &SS_MLP};

const ss_classifier *ss_classifier_find(const char *name, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < SS_CLASSIFIER_COUNT; i++) {
        if (g_ascii_strcasecmp(SS_CLASSIFIERS[i]->name, name) == 0) {
            return SS_CLASSIFIERS[i];
        }
        g_string_append_printf(names, "%s%s", i ? ", " : "", SS_CLASSIFIERS[i]->name);
    }
    ss_fail(error, "no classifier is called \"%s\"; there are %s", name, names->str);
    return NULL;
}

ss_samples *ss_samples_new(size_t capacity, size_t columns) {
    ss_samples *samples = g_new(ss_samples, 1);
    *samples = (ss_samples){0, columns, g_new(double, (capacity * columns)), g_new(bool, capacity)};
    return samples;
}

void ss_samples_free(ss_samples *samples) {
    if (samples) {
        g_free(samples->values);
        g_free(samples->labels);
        g_free(samples);
    }
}

void ss_samples_add(ss_samples *samples, const double *row, bool label) {
    memcpy(samples->values + samples->rows * samples->columns, row, samples->columns * sizeof *row);
    samples->labels[samples->rows++] = label;
}
