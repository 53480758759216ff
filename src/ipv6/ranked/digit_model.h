// How dense the seeds would be at an address if, within a prefix, digits were independent. In a
// large and regular network this is far less noisy than counting close neighbours.
#pragma once

#include "smartscan/base/ipv6.h"

// From a prefix to the shares of its digits. `seeds` are sorted.
GHashTable *digit_models_new(const GArray *seeds, unsigned prefix_length);

typedef struct digit_model digit_model;

// The logarithm of the density; 0 for a NULL model, which is a prefix with too few seeds.
uint8_t digit_model_density(const digit_model *model, ss_ipv6 address);
