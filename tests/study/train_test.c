#include "smartscan/base/random.h"
#include "smartscan/plan/chain.h"
#include "smartscan/scan/synthetic.h"
#include "smartscan/study/train.h"
#include "support.h"

TEST(scoring_many_views_equals_scoring_each) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/12", "80,443,22");
    g_autoptr(ss_pairset) open = ss_synthetic_responders(space, 1, 1);
    g_autoptr(ss_geo) geo = ss_synthetic_geo(space, 1, 1);
    ss_sampling sampling = {geo, open, .active_share = 0.2, .inactive_share = 0.02,
                            .held_out_share = 0.4};
    g_autoptr(ss_dataset) dataset = ss_dataset_new(&sampling, NULL);
    g_autoptr(ss_chain) chain =
        ss_chain_train(dataset, SS_SEQUENTIAL, (uint32_t[]){0, 1, 2}, NULL, NULL);
    const ss_chain_link *link = &chain->links[2];
    const ss_example *examples = (const ss_example *)dataset->examples->data;
    g_autoptr(GArray) views = g_array_new(FALSE, FALSE, sizeof(ss_view));
    for (guint i = 0; i < 3 * SS_COLUMN_ROWS + 5; i++) {
        ss_view view = ss_view_of(link, dataset, &examples[i % dataset->examples->len], ss_mix(i));
        g_array_append_val(views, view);
    }
    g_autofree float *scores = ss_chain_score_views(chain, link, dataset->vectors, NULL, views);
    g_autofree uint8_t *row = g_malloc0(ss_chain_width(chain, link->input_count));
    for (guint i = 0; i < views->len; i++) {
        assert_true(scores[i] == ss_chain_score_example(chain, link, dataset,
                                                        &examples[i % dataset->examples->len],
                                                        ss_mix(i), row));
    }
}

// The share of the addresses that a bundle probes for all of what it seeks.
static double probed_share(const ss_corpus *corpus, const ss_pairset *positives) {
    ss_train_options options = {.method = ss_method_named("parallel"), .hardware.threads = 1};
    g_autoptr(ss_bundle) bundle = ss_train(corpus, positives, &options, NULL);
    g_autoptr(ss_chain) chain = ss_chain_from_bundle(bundle, NULL);
    return ss_point_for(chain->links[0].points, 1).probe_share;
}

TEST(positives_aim_the_model) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/18", "80");
    g_autoptr(ss_pairset) open = ss_pairset_new(space);
    g_autoptr(ss_pairset) sought = ss_pairset_new(space);
    g_autoptr(ss_geo) geo = ss_geo_new();
    static const char *const COUNTRIES[] = {"AA", "BB", "CC", "DD"};
    for (uint32_t block = 0; block < space->block_count; block++) {
        ss_place place = {.values[SS_COUNTRY] = g_intern_string(COUNTRIES[block % 4])};
        ss_geo_append(geo, ss_range_of_prefix(space->prefixes[block] << 8, 24), &place);
        ss_pairset_add(open, block, 0, ss_mask_below(block % 4 < 2 ? 50 : 0));
        ss_pairset_add(sought, block, 0, ss_mask_below(block % 4 < 1 ? 20 : 0));
    }
    g_autoptr(GArray) snapshots = g_array_new(FALSE, FALSE, sizeof(ss_snapshot));
    g_array_append_vals(snapshots, (ss_snapshot[]){{"2020-01-01", sought}, {"2020-02-01", open}},
                        2);
    ss_corpus corpus = {space, geo, .snapshots = snapshots};
    assert_float_equal(probed_share(&corpus, NULL), 0.5, 0.02);
    assert_float_equal(probed_share(&corpus, sought), 0.25, 0.02);
}

RUN_TESTS(T(scoring_many_views_equals_scoring_each), T(positives_aim_the_model))
