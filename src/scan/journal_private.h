#pragma once

#include "smartscan/scan/journal.h"

struct ss_journal {
    char *path;
    int descriptor;
    const ss_space *space;
    ss_pairset *settled, *responders; // as read when it was opened
    json_object *note;
    GByteArray *pending; // entries since the last checkpoint
    off_t size, trusted_size;
};

void journal_add_settled(ss_journal *journal, const ss_pick *pick);
void journal_add_responder(ss_journal *journal, uint32_t address, uint16_t port);
