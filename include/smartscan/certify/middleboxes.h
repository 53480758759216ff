// Responders that say nothing about real services: a /24 in which every address answers on a
// port, and a host that answers on every port of a long list.
#pragma once

#include "smartscan/base/pairset.h"

typedef struct ss_middleboxes ss_middleboxes;

// `reached` may be NULL when every pair was probed. Both sets must outlive the result.
ss_middleboxes *ss_middleboxes_find(const ss_pairset *found, const ss_pairset *reached);
void ss_middleboxes_free(ss_middleboxes *middleboxes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_middleboxes, ss_middleboxes_free)

// The block's responders on the port that are middleboxes.
ss_mask ss_middleboxes_in(const ss_middleboxes *middleboxes, uint32_t block, uint32_t port);
