#include "news.h"

ss_news ss_news_make(void) {
    return (ss_news){
        .sent = g_array_new(FALSE, FALSE, sizeof(ss_probe)),
        .replies = g_array_new(FALSE, FALSE, sizeof(ss_reply)),
        .data = g_array_new(FALSE, FALSE, 1),
        .changes = g_array_new(FALSE, FALSE, sizeof(ss_round_change)),
    };
}

void ss_news_clear(ss_news *news) {
    g_array_unref(news->sent);
    g_array_unref(news->replies);
    g_array_unref(news->data);
    g_array_unref(news->changes);
}

void ss_news_add_reply(ss_news *news, const ss_reply *reply) {
    g_array_append_vals(news->replies, reply, 1);
    g_array_append_vals(news->data, reply->data, reply->data_size);
}

static void move_all(GArray *from, GArray *to) {
    if (from->len) {
        g_array_append_vals(to, from->data, from->len);
        g_array_set_size(from, 0);
    }
}

void ss_news_move(ss_news *from, ss_news *to) {
    move_all(from->sent, to->sent);
    move_all(from->replies, to->replies);
    move_all(from->data, to->data);
    move_all(from->changes, to->changes);
    to->traffic = from->traffic;
}

void ss_deliver_sent(const ss_probe *probes, size_t count, const ss_space *space,
                     ss_transport *transport) {
    transport->traffic.packets += count;
    for (size_t i = 0; i < count; i++) {
        transport->traffic.port_packets[space->port_indexes[probes[i].port]]++;
    }
    if (count && transport->sink.sent) {
        transport->sink.sent(transport->sink.context, probes, count);
    }
}

// In this order, so that a reply follows its probe and a round settles after its replies.
void ss_news_deliver(ss_news *news, const ss_space *space, ss_transport *transport) {
    ss_traffic traffic = news->traffic;
    traffic.packets = transport->traffic.packets;
    traffic.port_packets = transport->traffic.port_packets;
    transport->traffic = traffic;
    ss_deliver_sent((const ss_probe *)news->sent->data, news->sent->len, space, transport);
    for (guint i = 0, at = 0; i < news->replies->len; i++) {
        ss_reply *reply = &g_array_index(news->replies, ss_reply, i);
        reply->data = reply->data_size ? &g_array_index(news->data, uint8_t, at) : NULL;
        at += reply->data_size;
        transport->sink.reply(transport->sink.context, reply);
    }
    for (guint i = 0; i < news->changes->len; i++) {
        ss_round_change change = g_array_index(news->changes, ss_round_change, i);
        change.round->state = change.state;
        change.round->lossy = change.lossy;
    }
    g_array_set_size(news->sent, 0);
    g_array_set_size(news->replies, 0);
    g_array_set_size(news->data, 0);
    g_array_set_size(news->changes, 0);
}
