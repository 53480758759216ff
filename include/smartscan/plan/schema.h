// The paper's pre-scan features: one bit for each common location, AS and word of an AS name.
#pragma once

#include "smartscan/base/json.h"
#include "smartscan/geo/geo.h"

// Both strings are interned. The value of an SS_AS_NAME feature is one lower-case word.
typedef struct {
    ss_geo_field field;
    const char *value;
} ss_geo_feature;

// Keeps the features that 0.05% of the addresses, or of the responding addresses, have. Both
// counts are by place. Returns a GArray of ss_geo_feature.
GArray *ss_schema_learn(const ss_geo *geo, const double *addresses, const double *responders);

// Names such as "country=NL" and "as_name=telecom". NULL when one is not such a name.
json_object *ss_schema_to_json(const GArray *schema);
GArray *ss_schema_from_json(json_object *names);

// The distinct feature vectors among the targets' places.
typedef struct {
    uint32_t *of_place;
    GPtrArray *features; // by vector: GBytes of rising uint32_t feature numbers
} ss_vectors;

ss_vectors *ss_vectors_new(const GArray *schema, const ss_geo *geo);
void ss_vectors_free(ss_vectors *vectors);

// Appends the numbers of the vector's features to a GArray of uint32_t.
void ss_vectors_list(const ss_vectors *vectors, uint32_t vector, GArray *features);
