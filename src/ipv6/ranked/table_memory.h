// Zeroed memory for hash tables, to be freed with g_free.
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>

// Huge pages spare a look-up its walk of the page tables. The kernel may ignore the advice.
static inline void *table_memory(size_t size) {
    const uintptr_t huge_page = 2 << 20;
    char *memory = g_malloc0(size);
    size_t skipped = -(uintptr_t)memory % huge_page;
    if (size >= skipped + huge_page) {
        madvise(memory + skipped, (size - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
    }
    return memory;
}
