#include "capture.h"

#include "bytes.h"
#include "smartscan/base/error.h"

#include <linux/if_packet.h>
#include <net/ethernet.h>
#include <pcap/pcap.h>
#include <pcap/sll.h>

enum {
    SLOT_OVERHEAD = 96, // roughly, the kernel's header
    VLAN_TAG_SIZE = 4,
    BUFFER_LIMIT = 64 << 20,
    FEWEST_SLOTS = 1 << 12,
    MOST_SLOTS = 1 << 17,
};

struct ss_capture {
    pcap_t *pcap;
    int buffer_size, link_type;
    uint32_t drops;
};

typedef struct {
    ss_frame_handler handler;
    void *context;
    int link_type;
} recipient;

static bool fail_capture(const ss_interface *interface, const char *cause, GError **error) {
    return ss_fail(error, "cannot capture on %s: %s", interface->name, cause);
}

static bool set_filter(pcap_t *pcap, const char *filter) {
    struct bpf_program program;
    if (pcap_compile(pcap, &program, filter, true, PCAP_NETMASK_UNKNOWN) != 0) {
        return false;
    }
    int status = pcap_setfilter(pcap, &program);
    pcap_freecode(&program);
    return status == 0;
}

static bool activate(ss_capture *capture, const ss_interface *interface,
                     const ss_capture_options *options, GError **error) {
    pcap_t *pcap = capture->pcap;
    pcap_set_snaplen(pcap, options->snap_length);
    pcap_set_promisc(pcap, options->promiscuous);
    pcap_set_buffer_size(pcap, capture->buffer_size);
    // Otherwise the kernel holds frames back, and a round could settle ahead of its replies.
    pcap_set_immediate_mode(pcap, true);
    int status = pcap_activate(pcap);
    if (status == PCAP_ERROR_PERM_DENIED) {
        return ss_fail_unprivileged(error);
    }
    if (status < 0 || !set_filter(pcap, options->filter)) {
        return fail_capture(interface, pcap_geterr(pcap), error);
    }
    char message[PCAP_ERRBUF_SIZE];
    if (pcap_setnonblock(pcap, true, message) != 0) {
        return fail_capture(interface, message, error);
    }
    int type = capture->link_type = pcap_datalink(pcap);
    if (type != DLT_EN10MB && type != DLT_RAW && type != DLT_LINUX_SLL) {
        return ss_fail(error, "cannot read the frames of %s (%s); name another interface with -i",
                       interface->name, pcap_datalink_val_to_description_or_dlt(type));
    }
    // Spares the kernel a copy of every probe. Where it is refused, the filter discards them.
    setsockopt(pcap_fileno(pcap), SOL_PACKET, PACKET_IGNORE_OUTGOING, &(int){1}, sizeof(int));
    ss_capture_new_drops(capture); // any so far were of other traffic, ahead of the filter
    return true;
}

ss_capture *ss_capture_open(const ss_interface *interface, const ss_capture_options *options,
                            GError **error) {
    char message[PCAP_ERRBUF_SIZE];
    pcap_t *pcap = pcap_create(interface->name, message);
    if (!pcap) {
        fail_capture(interface, message, error);
        return NULL;
    }
    ss_capture *capture = g_new0(ss_capture, 1);
    capture->pcap = pcap;
    int slots = (int)CLAMP(options->backlog, FEWEST_SLOTS, MOST_SLOTS);
    capture->buffer_size = MIN(slots * (options->snap_length + SLOT_OVERHEAD), BUFFER_LIMIT);
    if (!activate(capture, interface, options, error)) {
        g_clear_pointer(&capture, ss_capture_close);
    }
    return capture;
}

void ss_capture_close(ss_capture *capture) {
    pcap_close(capture->pcap);
    g_free(capture);
}

int ss_capture_fd(const ss_capture *capture) {
    return pcap_get_selectable_fd(capture->pcap);
}

// libpcap puts back the VLAN tags that the kernel took off.
ss_captured ss_capture_unwrap(int link_type, const uint8_t *bytes, size_t size) {
    if (link_type == DLT_RAW) {
        return (ss_captured){size && bytes[0] >> 4 == 6 ? ETH_P_IPV6 : ETH_P_IP, bytes,
                             .size = size};
    }
    // Both headers end with the type.
    for (size_t end = link_type == DLT_EN10MB ? ETH_HLEN : SLL_HDR_LEN; end <= size;
         end += VLAN_TAG_SIZE) {
        uint16_t type = ss_get16(bytes + end - sizeof type);
        if (type != ETH_P_8021Q && type != ETH_P_8021AD) {
            return (ss_captured){type, bytes + end, .size = size - end};
        }
    }
    return (ss_captured){0};
}

static void hand_over(u_char *user, const struct pcap_pkthdr *header, const u_char *bytes) {
    const recipient *to = (const recipient *)user;
    ss_captured packet = ss_capture_unwrap(to->link_type, bytes, header->caplen);
    packet.time_us = (int64_t)header->ts.tv_sec * G_USEC_PER_SEC + header->ts.tv_usec;
    to->handler(to->context, &packet);
}

bool ss_capture_drain(ss_capture *capture, ss_frame_handler handler, void *context,
                      GError **error) {
    int more_than_fit = capture->buffer_size / pcap_snapshot(capture->pcap);
    recipient to = {handler, context, capture->link_type};
    return pcap_dispatch(capture->pcap, more_than_fit, hand_over, (u_char *)&to) >= 0 ||
           ss_fail(error, "the capture failed: %s", pcap_geterr(capture->pcap));
}

uint32_t ss_capture_new_drops(ss_capture *capture) {
    struct pcap_stat statistics;
    if (pcap_stats(capture->pcap, &statistics) != 0) {
        return 0;
    }
    uint32_t new_drops = statistics.ps_drop - capture->drops;
    capture->drops = statistics.ps_drop;
    return new_drops;
}
