#include "io_thread.h"

#include "receiver.h"
#include "sender.h"

#include <poll.h>
#include <signal.h>

// Uncollected news, in bytes: sending pauses at the first mark, and replies drop at the second.
enum { PAUSE_BACKLOG = 128 << 20, DROP_BACKLOG = 256 << 20 };
static const int64_t AUDIT_GAP = 100 * SS_MILLISECOND;
static const int64_t BRIEF_SLEEP = 2 * SS_MILLISECOND;

struct ss_io_thread {
    GThread *thread;
    ss_mailbox *mailbox;
    ss_news news;
    ss_schedule *schedule;
    ss_neighbours *neighbours;
    ss_sender sender;
    ss_receiver receiver;
    size_t backlog;
    int64_t audit_at;
    bool halted, rate_limited;
    struct pollfd *watched; // the bell, then each capture
    guint egress_count;
};

static void stop_sending(ss_io_thread *io, GError *failure) {
    io->halted = true;
    ss_schedule_halt(io->schedule);
    ss_mailbox_stopped(io->mailbox, &io->news, failure);
}

// Returns false when it is time to quit.
static bool take_orders(ss_io_thread *io) {
    GQueue rounds;
    double rate_factor = 1;
    ss_mailbox_order order = ss_mailbox_take(io->mailbox, &rounds, &rate_factor);
    if (order == SS_ORDER_QUIT) {
        g_queue_clear(&rounds);
        return false;
    }
    if (rate_factor != 1 && io->rate_limited) {
        ss_pacer_scale(&io->sender.pacer, rate_factor);
        ss_schedule_set_rate(io->schedule, (uint64_t)io->sender.pacer.full_rate);
    }
    while (rounds.length) {
        ss_schedule_add(io->schedule, g_queue_pop_head(&rounds), ss_clock_now());
    }
    if (order == SS_ORDER_HALT && !io->halted) {
        stop_sending(io, NULL);
    }
    return true;
}

static bool may_send(const ss_io_thread *io) {
    return !io->halted && io->backlog < PAUSE_BACKLOG;
}

// A round settles only after a drain, an audit and a look at the link that all follow its
// deadline. Without a carrier, sendmmsg succeeds and every host would look silent.
static bool receive_and_settle(ss_io_thread *io, GError **error) {
    int64_t now = ss_clock_now();
    size_t room = DROP_BACKLOG - MIN(io->backlog, DROP_BACKLOG);
    if (!ss_receiver_drain(&io->receiver, room, now, error)) {
        return false;
    }
    if (now < io->audit_at && now < ss_schedule_settle_at(io->schedule)) {
        return true;
    }
    io->audit_at = now + AUDIT_GAP;
    if (ss_receiver_audit(&io->receiver)) {
        ss_pacer_slow_down(&io->sender.pacer, now);
    }
    for (guint i = 0; i < io->egress_count; i++) {
        const ss_egress *egress = &io->receiver.egresses[i];
        if (!ss_interface_check(egress->interface, ss_capture_fd(egress->capture), error)) {
            return false;
        }
    }
    ss_schedule_settle(io->schedule, now);
    return true;
}

static void sleep_until_needed(ss_io_thread *io) {
    int64_t send_at = may_send(io) ? ss_sender_step_at(&io->sender) : SS_NEVER;
    int64_t settle_at = ss_schedule_settle_at(io->schedule);
    int64_t span = MIN(MIN(send_at, settle_at), io->audit_at) - ss_clock_now();
    if (span <= 0) {
        return;
    }
    // Between close batches, replies can wait for the next one instead of each waking us.
    nfds_t count = span < BRIEF_SLEEP ? 1 : 1 + io->egress_count;
    struct timespec timeout = {span / SS_SECOND, span % SS_SECOND};
    if (ppoll(io->watched, count, &timeout, NULL) > 0 && io->watched[0].revents) {
        ss_mailbox_hush(io->mailbox);
    }
}

static void *run(void *data) {
    ss_io_thread *io = data;
    GError *failure = NULL;
    while (take_orders(io)) {
        bool sent = !may_send(io) || ss_sender_step(&io->sender, &failure);
        if (!sent || !receive_and_settle(io, &failure)) {
            stop_sending(io, failure);
            break;
        }
        io->backlog = ss_mailbox_post(io->mailbox, &io->news);
        sleep_until_needed(io);
    }
    return NULL;
}

// Signals are the caller's business, so the thread starts with all of them blocked.
static GThread *start_without_signals(ss_io_thread *io, GError **error) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    GThread *thread = g_thread_try_new("wire", run, io, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return thread;
}

ss_io_thread *ss_io_thread_start(const ss_io_parts *parts, GError **error) {
    ss_io_thread *io = g_new0(ss_io_thread, 1);
    io->mailbox = parts->mailbox;
    io->news = ss_news_make();
    io->schedule = ss_schedule_new(parts->space, parts->rate, parts->cooldown, io->news.changes);
    ss_schedule_set_copies(io->schedule, parts->format->jar.copies);
    io->neighbours = ss_neighbours_new();
    io->rate_limited = parts->rate > 0;
    io->egress_count = parts->paths->interfaces->len;
    io->watched = g_new(struct pollfd, 1 + io->egress_count);
    io->watched[0] = (struct pollfd){ss_mailbox_bell(io->mailbox), POLLIN, 0};
    for (guint i = 0; i < io->egress_count; i++) {
        io->watched[1 + i] = (struct pollfd){ss_capture_fd(parts->egresses[i].capture), POLLIN, 0};
    }
    io->sender = (ss_sender){
        .paths = parts->paths,
        .egresses = parts->egresses,
        .neighbours = io->neighbours,
        .format = parts->format,
        .schedule = io->schedule,
        .news = &io->news,
        .clock = ss_clock_now,
        .pacer = ss_pacer_make(parts->rate, ss_clock_now()),
        .batch = parts->batch,
        .send_tries = parts->send_tries,
        .failures_to_end = parts->failures_to_end,
    };
    io->receiver = (ss_receiver){
        .paths = parts->paths,
        .egresses = parts->egresses,
        .neighbours = io->neighbours,
        .format = parts->format,
        .space = parts->space,
        .schedule = io->schedule,
        .news = &io->news,
    };
    io->thread = start_without_signals(io, error);
    if (!io->thread) {
        g_clear_pointer(&io, ss_io_thread_stop);
    }
    return io;
}

void ss_io_thread_stop(ss_io_thread *io) {
    if (io->thread) {
        ss_mailbox_quit(io->mailbox);
        g_thread_join(io->thread);
    }
    ss_schedule_free(io->schedule);
    ss_neighbours_free(io->neighbours);
    g_free(io->watched);
    ss_news_clear(&io->news);
    g_free(io);
}
