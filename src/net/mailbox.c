#include "mailbox.h"

#include "smartscan/base/error.h"

#include <sys/eventfd.h>
#include <unistd.h>

struct ss_mailbox {
    int bell;
    GMutex lock; // guards all below
    GCond changed;
    GQueue rounds;
    ss_mailbox_order order;
    double rate_factor;
    ss_news news;
    bool stopped;
    GError *failure;
};

ss_mailbox *ss_mailbox_new(GError **error) {
    int bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (bell < 0) {
        ss_fail_errno(error, "cannot make an eventfd");
        return NULL;
    }
    ss_mailbox *mailbox = g_new0(ss_mailbox, 1);
    mailbox->bell = bell;
    mailbox->rate_factor = 1;
    mailbox->news = ss_news_make();
    g_mutex_init(&mailbox->lock);
    g_cond_init(&mailbox->changed);
    return mailbox;
}

void ss_mailbox_free(ss_mailbox *mailbox) {
    close(mailbox->bell);
    g_mutex_clear(&mailbox->lock);
    g_cond_clear(&mailbox->changed);
    g_queue_clear(&mailbox->rounds);
    ss_news_clear(&mailbox->news);
    g_clear_error(&mailbox->failure);
    g_free(mailbox);
}

static void note_halted(ss_mailbox *mailbox, ss_round *round) {
    ss_round_change change = {.round = round, .state = SS_ROUND_HALTED};
    g_array_append_val(mailbox->news.changes, change);
}

void ss_mailbox_submit(ss_mailbox *mailbox, ss_round *round) {
    g_mutex_lock(&mailbox->lock);
    if (mailbox->stopped) {
        note_halted(mailbox, round);
    } else {
        g_queue_push_tail(&mailbox->rounds, round);
    }
    g_mutex_unlock(&mailbox->lock);
    eventfd_write(mailbox->bell, 1);
}

static void give_order(ss_mailbox *mailbox, ss_mailbox_order order) {
    g_mutex_lock(&mailbox->lock);
    mailbox->order = order;
    g_mutex_unlock(&mailbox->lock);
    eventfd_write(mailbox->bell, 1);
}

void ss_mailbox_halt(ss_mailbox *mailbox) {
    give_order(mailbox, SS_ORDER_HALT);
    g_mutex_lock(&mailbox->lock);
    while (!mailbox->stopped) {
        g_cond_wait(&mailbox->changed, &mailbox->lock);
    }
    g_mutex_unlock(&mailbox->lock);
}

void ss_mailbox_scale_rate(ss_mailbox *mailbox, double factor) {
    g_mutex_lock(&mailbox->lock);
    mailbox->rate_factor *= factor;
    g_mutex_unlock(&mailbox->lock);
    eventfd_write(mailbox->bell, 1);
}

void ss_mailbox_quit(ss_mailbox *mailbox) {
    give_order(mailbox, SS_ORDER_QUIT);
}

static bool worth_waking_for(const ss_news *news) {
    return news->replies->len || news->changes->len;
}

bool ss_mailbox_collect(ss_mailbox *mailbox, int timeout_ms, ss_news *news, GError **error) {
    int64_t deadline = g_get_monotonic_time() + timeout_ms * G_TIME_SPAN_MILLISECOND;
    g_mutex_lock(&mailbox->lock);
    bool in_time = timeout_ms > 0;
    while (in_time && !worth_waking_for(&mailbox->news) && !mailbox->failure) {
        in_time = g_cond_wait_until(&mailbox->changed, &mailbox->lock, deadline);
    }
    ss_news emptied = *news;
    *news = mailbox->news;
    emptied.traffic = news->traffic;
    mailbox->news = emptied;
    bool alive = !mailbox->failure;
    if (!alive) {
        g_propagate_error(error, g_error_copy(mailbox->failure));
    }
    g_mutex_unlock(&mailbox->lock);
    return alive;
}

int ss_mailbox_bell(const ss_mailbox *mailbox) {
    return mailbox->bell;
}

void ss_mailbox_hush(ss_mailbox *mailbox) {
    eventfd_read(mailbox->bell, &(eventfd_t){0});
}

ss_mailbox_order ss_mailbox_take(ss_mailbox *mailbox, GQueue *rounds, double *rate_factor) {
    g_mutex_lock(&mailbox->lock);
    *rate_factor = mailbox->rate_factor;
    mailbox->rate_factor = 1;
    *rounds = mailbox->rounds;
    g_queue_init(&mailbox->rounds);
    ss_mailbox_order order = mailbox->order;
    g_mutex_unlock(&mailbox->lock);
    return order;
}

size_t ss_mailbox_post(ss_mailbox *mailbox, ss_news *news) {
    bool wake = worth_waking_for(news);
    g_mutex_lock(&mailbox->lock);
    ss_news_move(news, &mailbox->news);
    size_t waiting = mailbox->news.sent->len * sizeof(ss_probe) +
                     mailbox->news.replies->len * sizeof(ss_reply) + mailbox->news.data->len;
    g_mutex_unlock(&mailbox->lock);
    if (wake) {
        g_cond_signal(&mailbox->changed);
    }
    return waiting;
}

void ss_mailbox_stopped(ss_mailbox *mailbox, ss_news *news, GError *failure) {
    g_mutex_lock(&mailbox->lock);
    ss_news_move(news, &mailbox->news);
    while (mailbox->rounds.length) {
        note_halted(mailbox, g_queue_pop_head(&mailbox->rounds));
    }
    mailbox->stopped = true;
    mailbox->failure = failure;
    g_mutex_unlock(&mailbox->lock);
    g_cond_signal(&mailbox->changed);
}
