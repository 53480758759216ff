#include "smartscan/base/random.h"
#include "smartscan/certify/bounds.h"
#include "support.h"

#include <math.h>

TEST(the_bound_is_the_95th_percentile_of_the_plain_sum) {
    for (uint64_t trial = 0; trial < 300; trial++) {
        uint64_t unreached = ss_hash(1, trial) % 60;
        double share = 0.005 + 0.9 * pow(ss_uniform(2, trial), 3);
        double mass = pow(share, (double)unreached + 1);
        double sum = mass;
        uint64_t missing = 0;
        while (sum < 0.95) {
            assert_true(fabs(ss_missing_cdf(missing, unreached, share) - sum) < 1e-8);
            missing++;
            mass *= (double)(missing + unreached) / (double)missing * (1 - share);
            sum += mass;
        }
        assert_int_equal(ss_missing_bound(unreached, share), missing);
    }
}

TEST(a_stop_needs_the_bound_to_fit) {
    double missing = (double)ss_missing_bound(40, 0.02);
    assert_true(ss_may_stop(missing * 19 + 1, 40, 0.02, 0.95));
    assert_false(ss_may_stop(missing * 19 - 1, 40, 0.02, 0.95));
    assert_false(ss_may_stop(0, 0, 0.99, 0.95));
}

TEST(more_responders_need_a_smaller_share) {
    ss_band bands[] = {{1e5, 0.8}, {2e5, 0.15}, {7e5, 0.05}};
    ss_forecast forecast;
    ss_forecast_set_curve(&forecast, bands, 3);
    assert_true(fabs(ss_forecast_probes(&forecast, 0.125) - 2e5) < 1);
    double before = 1;
    for (int power = 3; power < 7; power++) {
        forecast.responders = forecast.responders_at_least = pow(10, power);
        double share = ss_best_share(&forecast, 1e6, 0.95, 0, 0.6);
        assert_true(share > 0 && share < before);
        assert_true(ss_may_stop(forecast.responders, 0, share, 0.95));
        before = share;
    }
    forecast.responders = forecast.responders_at_least = 20;
    assert_true(ss_best_share(&forecast, 1e6, 0.95, 0, 0.6) == 0);
}

RUN_TESTS(T(the_bound_is_the_95th_percentile_of_the_plain_sum), T(a_stop_needs_the_bound_to_fit),
          T(more_responders_need_a_smaller_share))
