#include "privileges.h"
#include "support.h"

#include <sys/capability.h>

static bool holds(cap_value_t capability) {
    cap_t held = cap_get_proc();
    cap_flag_value_t value = CAP_CLEAR;
    cap_get_flag(held, capability, CAP_PERMITTED, &value);
    cap_free(held);
    return value == CAP_SET;
}

static void *look_when_told(void *signal) {
    g_async_queue_pop(signal);
    return holds(CAP_NET_RAW) ? signal : NULL;
}

TEST(an_earlier_thread_loses_them_too) {
    assert_true(holds(CAP_NET_RAW));
    g_autoptr(GAsyncQueue) signal = g_async_queue_new();
    GThread *earlier = g_thread_new("earlier", look_when_told, signal);
    assert_true(ss_privileges_drop(NULL));
    g_async_queue_push(signal, signal);
    assert_null(g_thread_join(earlier));
    assert_true(!holds(CAP_NET_RAW) && !holds(CAP_NET_ADMIN) && holds(CAP_DAC_OVERRIDE));
}

RUN_TESTS(T(an_earlier_thread_loses_them_too))
