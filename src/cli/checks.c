#include "checks.h"

bool check_count(cli_count count, const char *option, unsigned least, unsigned most,
                 GError **error) {
    return !count.given || (count.value >= least && count.value <= most) ||
           ss_fail(error, "%s takes a number from %u to %u", option, least, most);
}

bool check_tpr(double tpr, GError **error) {
    return (tpr > 0 && tpr <= 1) ||
           ss_fail(error, "--tpr is a share above 0 and at most 1, such as 0.99");
}
