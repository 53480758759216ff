#include "receiver.h"

#include "discovery.h"

static bool in_space(const ss_space *space, const ss_reply *reply) {
    return space->port_indexes[reply->target_port] != SS_NONE &&
           ss_space_block(space, reply->target) != SS_NONE;
}

static void read_datagram(ss_receiver *receiver, const ss_captured *packet) {
    ss_traffic *traffic = &receiver->news->traffic;
    traffic->captured++;
    ss_reply reply;
    if ((packet->type != ETH_P_IP && packet->type != ETH_P_IPV6) ||
        !ss_packet_read(receiver->format, packet->bytes, packet->size, &reply) ||
        !in_space(receiver->space, &reply)) {
        traffic->invalid_replies++;
    } else if (receiver->room < sizeof reply + reply.data_size) {
        receiver->discarded++;
    } else {
        receiver->room -= sizeof reply + reply.data_size;
        traffic->valid_replies++;
        reply.time_us = packet->time_us;
        ss_news_add_reply(receiver->news, &reply);
        ss_schedule_note_reply(receiver->schedule, &reply, receiver->now);
    }
}

static void read_packet(void *context, const ss_captured *packet) {
    ss_receiver *receiver = context;
    ss_discovered neighbour;
    if (ss_discovery_read(packet, &neighbour)) {
        uint32_t target = ss_packet_target(receiver->format, neighbour.family, neighbour.address);
        if (ss_space_block(receiver->space, target) != SS_NONE &&
            ss_paths_hop(receiver->paths, target)->egress == receiver->draining) {
            ss_neighbours_learn(receiver->neighbours, target, neighbour.mac, receiver->now);
        }
    } else if (packet->type != ETH_P_ARP) {
        read_datagram(receiver, packet);
    }
}

bool ss_receiver_drain(ss_receiver *receiver, size_t room, int64_t now, GError **error) {
    receiver->now = now;
    receiver->room = room;
    for (unsigned i = 0; i < receiver->paths->interfaces->len; i++) {
        receiver->draining = i;
        if (!ss_capture_drain(receiver->egresses[i].capture, read_packet, receiver, error)) {
            return false;
        }
    }
    return true;
}

bool ss_receiver_audit(ss_receiver *receiver) {
    ss_traffic *traffic = &receiver->news->traffic;
    uint64_t drops = receiver->discarded;
    receiver->discarded = 0;
    traffic->interface_drops = 0;
    for (unsigned i = 0; i < receiver->paths->interfaces->len; i++) {
        const ss_egress *egress = &receiver->egresses[i];
        uint64_t overruns = ss_interface_overruns(egress->interface);
        traffic->interface_drops += overruns - MIN(overruns, egress->overruns_at_start);
        drops += ss_capture_new_drops(egress->capture);
    }
    traffic->capture_drops += drops;
    if (drops) {
        ss_neighbours_note_loss(receiver->neighbours);
        ss_schedule_note_drops(receiver->schedule);
    }
    return drops > 0;
}
