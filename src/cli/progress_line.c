#include "progress_line.h"

#include "smartscan/base/error.h"

#include <stdio.h>
#include <unistd.h>

enum { FIRST_DRAW_US = G_USEC_PER_SEC, REDRAW_US = G_USEC_PER_SEC / 2 };

static struct {
    GMutex lock;
    GCond stopped;
    GThread *thread;
    char *text; // NULL unless it is started
    bool hidden, drawn;
} line;

// The escapes around the text turn wrapping off, so that \r reaches all of it on a narrow terminal.
static void draw(int64_t seconds) {
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (!line.hidden && (foreground < 0 || foreground == getpgrp())) {
        g_autofree char *clean = ss_printable(line.text);
        fprintf(stderr, "\r\033[?7l%d:%02d %s\033[K\033[?7h", (int)(seconds / 60),
                (int)(seconds % 60), clean);
        line.drawn = true;
    }
}

static void *keep_drawing(void *unused G_GNUC_UNUSED) {
    int64_t started = g_get_monotonic_time();
    g_mutex_lock(&line.lock);
    for (int64_t due = started + FIRST_DRAW_US; line.text;) {
        if (!g_cond_wait_until(&line.stopped, &line.lock, due) && line.text) {
            int64_t now = g_get_monotonic_time();
            draw((now - started) / G_USEC_PER_SEC);
            due = now + REDRAW_US;
        }
    }
    g_mutex_unlock(&line.lock);
    return NULL;
}

void progress_line_start(const char *text) {
    if (isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0) {
        line.text = g_strdup(text);
        line.hidden = false;
        line.thread = g_thread_new("progress", keep_drawing, NULL);
    }
}

void progress_line_set(const char *format, ...) {
    g_mutex_lock(&line.lock);
    if (line.text) {
        g_free(line.text);
        va_list arguments;
        va_start(arguments, format);
        line.text = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        line.hidden = false;
    }
    g_mutex_unlock(&line.lock);
}

bool progress_line_hide(bool hidden) {
    g_mutex_lock(&line.lock);
    if (hidden && line.drawn) {
        fputs("\r\033[K", stderr);
        line.drawn = false;
    }
    bool was_hidden = line.hidden;
    line.hidden = hidden;
    g_mutex_unlock(&line.lock);
    return was_hidden;
}

void progress_line_stop(void) {
    if (!line.thread) {
        return;
    }
    progress_line_hide(true);
    g_mutex_lock(&line.lock);
    g_clear_pointer(&line.text, g_free);
    g_cond_signal(&line.stopped);
    g_mutex_unlock(&line.lock);
    g_thread_join(g_steal_pointer(&line.thread));
}
