// The paper's classifiers (sections 21.4 and 21.5.1): a booster for each port, on location and AS
// and the reply bits of some other ports.
#pragma once

#include "smartscan/learn/booster.h"
#include "smartscan/plan/bundle.h"
#include "smartscan/plan/dataset.h"

// Which other ports a booster sees: none, those before it, or all (the paper's upper bound).
typedef enum { SS_PARALLEL, SS_SEQUENTIAL, SS_ALL_OTHERS } ss_chain_kind;

// Probing all that scores `threshold` or more finds `tpr` of the held-out responders, and takes
// `probe_share` of the held-out addresses.
typedef struct {
    double threshold, tpr, probe_share;
} ss_operating_point;

// Its features are the schema's, then a reply bit for each input, then any banner features.
typedef struct {
    uint16_t port;
    ss_forest *forest;
    uint32_t input_count;
    uint16_t inputs[SS_CHAIN_PORTS]; // port numbers
    GArray *points;                  // of ss_operating_point, by falling threshold
} ss_chain_link;

typedef struct {
    ss_chain_kind kind;
    GArray *schema;
    uint32_t banner_count;
    uint32_t length;
    ss_chain_link links[SS_CHAIN_PORTS]; // in probing order
} ss_chain;

// `order` lists port indexes. When NULL, a sequential chain learns it, and the others keep the
// space's. `hardware` may be NULL.
ss_chain *ss_chain_train(const ss_dataset *dataset, ss_chain_kind kind, const uint32_t *order,
                         const ss_hardware *hardware, GError **error);

// `trained` is called after each booster, from any thread.
typedef struct {
    void (*trained)(void *context);
    void *context;
} ss_chain_watcher;

ss_chain *ss_chain_train_watched(const ss_dataset *dataset, ss_chain_kind kind,
                                 const uint32_t *order, const ss_hardware *hardware,
                                 const ss_chain_watcher *watcher, GError **error);
void ss_chain_free(ss_chain *chain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_chain, ss_chain_free)

// Sets each link's inputs from the chain's kind and ports.
void ss_chain_connect(ss_chain *chain);

// Section 21.4.2.1, from an SS_ALL_OTHERS chain in the space's order. importance[i * length + j] is
// port i's share of the model of port j; the diagonal is that of location and AS.
void ss_chain_importance(const ss_chain *all_others, double *importance);

typedef enum { SS_MOST_GIVEN_FIRST, SS_MOST_RECEIVED_LAST } ss_ordering;
void ss_order_ports(const double *importance, uint32_t count, ss_ordering rule, uint32_t *order);

// XGBoost needs a column even where there is no feature.
static inline uint32_t ss_chain_width(const ss_chain *chain, uint32_t input_count) {
    return MAX(1, chain->schema->len + input_count + chain->banner_count);
}

// All that a link sees of an address. Bit i of `replies` is the reply on its i-th input.
typedef struct {
    uint64_t replies;
    uint32_t vector, banner;
} ss_view;

// For a GHashTable whose keys start with an ss_view.
guint ss_view_hash(const void *view);
gboolean ss_view_equal(const void *a, const void *b);

// The view of an example, of whose open ports only `seen` have been found.
ss_view ss_view_of(const ss_chain_link *link, const ss_dataset *dataset, const ss_example *example,
                   uint64_t seen);

// Returns a score for each of a GArray of ss_view. `dataset` may be NULL if none has a banner.
float *ss_chain_score_views(const ss_chain *chain, const ss_chain_link *link,
                            const ss_vectors *vectors, const ss_dataset *dataset,
                            const GArray *views);

// One example's score, several times slower. `row` is ss_chain_width() zero bytes of scratch, and
// is left so.
float ss_chain_score_example(const ss_chain *chain, const ss_chain_link *link,
                             const ss_dataset *dataset, const ss_example *example, uint64_t seen,
                             uint8_t *row);

// The operating points that a link has on a dataset's held-out part: every one, or a thinned list.
// `seen` is by example, or NULL when all open ports are.
GArray *ss_chain_measure(const ss_chain *chain, const ss_chain_link *link,
                         const ss_dataset *dataset, const uint64_t *seen, bool thinned);

// The first point that reaches `tpr`; without one, the point that probes everything.
ss_operating_point ss_point_for(const GArray *points, double tpr);

ss_bundle *ss_chain_to_bundle(const ss_chain *chain);
ss_chain *ss_chain_from_bundle(const ss_bundle *bundle, GError **error);

// The same, but only the link of `port` is compiled, and returned in `*link`.
ss_chain *ss_chain_from_bundle_for(const ss_bundle *bundle, uint16_t port,
                                   const ss_chain_link **link, GError **error);

// Fails when the databases lack a field that the chain from the bundle at `path` uses.
bool ss_chain_check_fields(const ss_chain *chain, const char *path, const ss_geo *geo,
                           GError **error);
