// A digest of bytes that come in pieces, each given to crypto_generichash_update.
#pragma once

#include "smartscan/base/digest.h"

#include <sodium.h>

void digest_start(crypto_generichash_state *state);
ss_digest digest_finish(crypto_generichash_state *state);
