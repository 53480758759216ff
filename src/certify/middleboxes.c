#include "smartscan/certify/middleboxes.h"

// No real server listens on this many ports and on nine in ten of those tried.
enum { MANY_PORTS = 32 };
static const double NEARLY_ALL = 0.9;

struct ss_middleboxes {
    const ss_pairset *found;
    ss_pairset *hosts; // filed under the first port
};

static void count_ports(const ss_pairset *set, uint32_t block, uint32_t *counts) {
    for (uint32_t port = 0; port < set->space->port_count; port++) {
        if (ss_pairset_any(set, block, port)) {
            ss_mask members = ss_pairset_get(set, block, port);
            SS_MASK_FOR_EACH(bit, members) {
                counts[bit]++;
            }
        }
    }
}

static uint32_t ports_tried(const ss_pairset *reached, uint32_t block, unsigned bit) {
    uint32_t tried = 0;
    for (uint32_t port = 0; port < reached->space->port_count; port++) {
        ss_mask members = ss_pairset_get(reached, block, port);
        tried += ss_mask_has(&members, bit);
    }
    return tried;
}

ss_middleboxes *ss_middleboxes_find(const ss_pairset *found, const ss_pairset *reached) {
    const ss_space *space = found->space;
    ss_middleboxes *middleboxes = g_new(ss_middleboxes, 1);
    *middleboxes = (ss_middleboxes){found, ss_pairset_new(space)};
    for (uint32_t block = 0; space->port_count >= MANY_PORTS && block < space->block_count;
         block++) {
        uint32_t open[SS_BLOCK_SIZE] = {0};
        count_ports(found, block, open);
        for (unsigned bit = 0; bit < SS_BLOCK_SIZE; bit++) {
            if (open[bit] >= MANY_PORTS &&
                open[bit] >=
                    NEARLY_ALL * (reached ? ports_tried(reached, block, bit) : space->port_count)) {
                ss_pairset_add(middleboxes->hosts, block, 0, ss_mask_of(bit));
            }
        }
    }
    return middleboxes;
}

void ss_middleboxes_free(ss_middleboxes *middleboxes) {
    ss_pairset_free(middleboxes->hosts);
    g_free(middleboxes);
}

ss_mask ss_middleboxes_in(const ss_middleboxes *middleboxes, uint32_t block, uint32_t port) {
    ss_mask responders = ss_pairset_get(middleboxes->found, block, port);
    return ss_mask_answers_all(responders)
               ? responders
               : ss_mask_and(responders, ss_pairset_get(middleboxes->hosts, block, 0));
}
