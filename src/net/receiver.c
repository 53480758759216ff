#include "receiver.h"

static bool in_space(const ss_space *space, const ss_reply *reply) {
    return space->port_indexes[reply->target_port] != SS_NONE &&
           ss_space_block(space, reply->target) != SS_NONE;
}

static void read_frame(void *context, const uint8_t *bytes, size_t size, int64_t time_us) {
    ss_receiver *receiver = context;
    ss_traffic *traffic = &receiver->news->traffic;
    traffic->captured++;
    ss_reply reply;
    if (!ss_packet_read(receiver->format, bytes, size, &reply) ||
        !in_space(receiver->space, &reply)) {
        traffic->invalid_replies++;
    } else if (!receiver->room) {
        receiver->discarded++;
    } else {
        receiver->room--;
        traffic->valid_replies++;
        reply.time_us = time_us;
        g_array_append_val(receiver->news->replies, reply);
        ss_schedule_note_reply(receiver->schedule, &reply, receiver->now);
    }
}

bool ss_receiver_drain(ss_receiver *receiver, size_t room, int64_t now, GError **error) {
    receiver->now = now;
    receiver->room = room;
    return ss_capture_drain(receiver->capture, read_frame, receiver, error);
}

bool ss_receiver_audit(ss_receiver *receiver) {
    ss_traffic *traffic = &receiver->news->traffic;
    uint64_t overruns = ss_interface_overruns(receiver->interface);
    traffic->interface_drops = overruns - MIN(overruns, receiver->overruns_at_start);

    uint64_t drops = ss_capture_new_drops(receiver->capture) + receiver->discarded;
    receiver->discarded = 0;
    traffic->capture_drops += drops;
    if (drops) {
        ss_schedule_note_drops(receiver->schedule);
    }
    return drops > 0;
}
