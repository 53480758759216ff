#include "dbscan.h"
#include "smartscan/base/random.h"
#include "support.h"
#include "tsne.h"

TEST(planted_groups_come_out_as_clusters) {
    enum { COUNT = 120, WIDTH = 10, GROUPS = 3, LEAST = 10 };
    float vectors[COUNT * WIDTH];
    for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++) {
        vectors[i] = (float)ss_uniform(1, i) + (i / WIDTH % GROUPS == i % WIDTH ? 5.0F : 0);
    }
    double x[COUNT], y[COUNT];
    size_t labels[COUNT], label_of[GROUPS] = {0}, noise = 0;
    tsne(vectors, COUNT, WIDTH, 0, x, y);
    assert_int_equal(dbscan(x, y, COUNT, dbscan_radius(x, y, COUNT, LEAST), LEAST, labels), GROUPS);
    for (size_t i = 0; i < COUNT; i++) {
        size_t *label = &label_of[i % GROUPS];
        *label = *label ? *label : labels[i];
        assert_true(labels[i] == 0 || labels[i] == *label);
        noise += labels[i] == 0;
    }
    assert_in_range(noise, 0, COUNT / 10);
}

TEST(border_points_join_but_do_not_extend_a_cluster) {
    double x[] = {2.2, 1.3, 0, 0.1, 0.2, 0.4, 9}, y[7] = {0};
    size_t labels[7], expected[] = {0, 1, 1, 1, 1, 1, 0};
    assert_int_equal(dbscan(x, y, 7, 1, 4, labels), 1);
    assert_memory_equal(labels, expected, sizeof labels);
}

RUN_TESTS(T(planted_groups_come_out_as_clusters), T(border_points_join_but_do_not_extend_a_cluster))
