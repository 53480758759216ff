// The least that a bundle's files hold.
#pragma once

#include "plan/adaptive/columns.h"

#define MANIFEST(method, rest)                                                                     \
    "{\"format\":\"smartscan-model\",\"version\":1,\"method\":\"" method "\"," rest "}"

#define PRIOR_FILES "\"prior-blocks.json\",\"prior-addresses.json\""

// One tree with two splits.
static inline char *made_up_forest(unsigned feature_count) {
    return g_strdup_printf(
        "{\"learner\":{\"objective\":{\"name\":\"binary:logistic\"},\"learner_model_param\":"
        "{\"base_score\":\"5E-1\",\"num_feature\":\"%u\"},\"gradient_booster\":{\"model\":"
        "{\"trees\":[{\"left_children\":[1,3,-1,-1,-1],\"right_children\":[2,4,-1,-1,-1],"
        "\"split_indices\":[0,1,0,0,0],\"default_left\":[1,0,0,0,0],\"split_type\":[0,0,0,0,0],"
        "\"split_conditions\":[2.0,0.5,0.1,-0.2,0.3],\"loss_changes\":[2.0,1.0,0,0,0]}]}}}}",
        feature_count);
}
