// AF_XDP, transmit only and in copy mode, which needs no XDP program and leaves receiving alone.
#include "link.h"
#include "pacer.h"
#include "smartscan/base/error.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <xdp/xsk.h>

#ifndef XDP_MAX_TX_SKB_BUDGET
#define XDP_MAX_TX_SKB_BUDGET 9
#endif

enum {
    SLOT_COUNT = 512,
    LEAST_SLOT_SIZE = 128,
    CHUNK_SIZE = 2048,
    DEFAULT_BUDGET = 32,
    BIND_ATTEMPTS = 20,
    BIND_PAUSE_US = 10000,
};

typedef struct {
    ss_link link;
    uint8_t *memory;
    size_t memory_size;
    struct xsk_umem *umem;
    struct xsk_socket *socket;
    struct xsk_ring_prod transmit, fill; // the second is required, but unused
    struct xsk_ring_cons completion;
    uint64_t free_slots[SLOT_COUNT];
    size_t free_count;
    size_t budget;          // the frames that one sendto moves
    size_t queued, dropped; // of the group now on the transmit ring
} xdp_link;

static void reclaim_slots(xdp_link *self) {
    uint32_t first = 0;
    uint32_t count = xsk_ring_cons__peek(&self->completion, SLOT_COUNT, &first);
    for (uint32_t i = 0; i < count; i++) {
        self->free_slots[self->free_count++] =
            *xsk_ring_cons__comp_addr(&self->completion, first + i);
    }
    xsk_ring_cons__release(&self->completion, count);
}

static void queue_group(xdp_link *self, const ss_frame *frames, size_t count) {
    reclaim_slots(self);
    uint32_t first = 0;
    count = MIN(count, MIN(self->free_count, self->budget));
    self->queued = xsk_ring_prod__reserve(&self->transmit, (uint32_t)count, &first);
    self->dropped = 0;
    for (uint32_t i = 0; i < self->queued; i++) {
        uint64_t slot = self->free_slots[--self->free_count];
        memcpy(self->memory + slot, frames[i].bytes, frames[i].size);
        *xsk_ring_prod__tx_desc(&self->transmit, first + i) =
            (struct xdp_desc){.addr = slot, .len = frames[i].size};
    }
    xsk_ring_prod__submit(&self->transmit, (uint32_t)self->queued);
}

// Frames cannot be taken back off the ring, and older kernels show their progress only once it
// is empty. So a group counts as taken when all of it is, and until then the answer is EAGAIN.
static ss_send_result send_frames(ss_link *link, const ss_frame *frames, size_t count) {
    xdp_link *self = (xdp_link *)link;
    if (!self->queued) {
        queue_group(self, frames, count);
    }
    while (sendto(xsk_socket__fd(self->socket), NULL, 0, MSG_DONTWAIT, NULL, 0) < 0) {
        if (errno != EBUSY || self->dropped == self->queued) {
            return (ss_send_result){.error = errno == ENETDOWN || errno == ENXIO ? errno : EAGAIN};
        }
        self->dropped++;
    }
    if (!self->queued || xsk_prod_nb_free(&self->transmit, SLOT_COUNT) < SLOT_COUNT) {
        return (ss_send_result){.error = EAGAIN};
    }
    ss_send_result result = {.taken = self->queued, .dropped = self->dropped};
    self->queued = 0;
    return result;
}

static void release(xdp_link *self) {
    g_clear_pointer(&self->socket, xsk_socket__delete);
    g_clear_pointer(&self->umem, xsk_umem__delete);
}

static void close_link(ss_link *link) {
    xdp_link *self = (xdp_link *)link;
    release(self);
    munmap(self->memory, self->memory_size);
    g_free(self);
}

// Returns 0 or an errno.
static int bind_socket(xdp_link *self, const ss_interface *interface) {
    struct xsk_umem_config umem_config = {
        .fill_size = 1,
        .comp_size = SLOT_COUNT,
        .frame_size = CHUNK_SIZE,
    };
    struct xsk_socket_config socket_config = {
        .tx_size = SLOT_COUNT,
        .libxdp_flags = XSK_LIBXDP_FLAGS__INHIBIT_PROG_LOAD,
        .bind_flags = XDP_COPY,
    };
    int status = xsk_umem__create(&self->umem, self->memory, self->memory_size, &self->fill,
                                  &self->completion, &umem_config);
    if (!status) {
        status = xsk_socket__create(&self->socket, interface->name, 0, self->umem, NULL,
                                    &self->transmit, &socket_config);
    }
    if (status) {
        release(self);
    }
    return -status;
}

// A queue stays busy for a moment after the previous scan has closed its socket.
static int bind_when_free(xdp_link *self, const ss_interface *interface) {
    int cause = bind_socket(self, interface);
    for (int attempt = 1; cause == EBUSY && attempt < BIND_ATTEMPTS; attempt++) {
        g_usleep(BIND_PAUSE_US);
        cause = bind_socket(self, interface);
    }
    return cause;
}

// Older kernels lack the option.
static size_t raise_budget(const xdp_link *self) {
    unsigned budget = SS_BATCH_LIMIT;
    int status = setsockopt(xsk_socket__fd(self->socket), SOL_XDP, XDP_MAX_TX_SKB_BUDGET, &budget,
                            sizeof budget);
    return status == 0 ? budget : DEFAULT_BUDGET;
}

ss_link *ss_xdp_open(const ss_interface *interface, size_t longest_frame, GError **error) {
    if (!interface->ethernet) {
        ss_fail(error, "AF_XDP needs Ethernet, which %s is not; use --link sendmmsg",
                interface->name);
        return NULL;
    }
    // A frame may lie anywhere within a chunk, but not across two. Packing saves locked memory.
    size_t slot_size = LEAST_SLOT_SIZE;
    while (slot_size < longest_frame) {
        slot_size *= 2;
    }
    void *memory = mmap(NULL, SLOT_COUNT * slot_size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        ss_fail_errno(error, "cannot allocate AF_XDP's frames");
        return NULL;
    }
    xdp_link *self = g_new0(xdp_link, 1);
    self->link = (ss_link){.send = send_frames, .close = close_link};
    self->memory = memory;
    self->memory_size = SLOT_COUNT * slot_size;
    for (; self->free_count < SLOT_COUNT; self->free_count++) {
        self->free_slots[self->free_count] = self->free_count * slot_size;
    }
    int cause = bind_when_free(self, interface);
    if (!cause) {
        self->budget = raise_budget(self);
        return &self->link;
    }
    close_link(&self->link);
    if (cause == EPERM) {
        ss_fail_unprivileged(error);
    } else {
        ss_fail(error, "cannot use AF_XDP on %s (%s); use --link sendmmsg", interface->name,
                g_strerror(cause));
    }
    return NULL;
}
