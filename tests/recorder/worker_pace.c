#include "tests/recorder/worker_pace.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define PAUSE_US 50

static atomic_uint polls;

typedef int timed_wait_function(pthread_cond_t *, pthread_mutex_t *, const struct timespec *);

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                           const struct timespec *until)
{
    char thread[16] = "";
    prctl(PR_GET_NAME, thread);
    if (strcmp(thread, "vktally") != 0) {
        timed_wait_function *wait;
        *(void **)&wait = dlsym(RTLD_NEXT, "pthread_cond_timedwait");
        return wait(condition, mutex, until);
    }
    /* Relaxed, so that ThreadSanitizer sees no order that the profiler does not have itself. */
    atomic_fetch_add_explicit(&polls, 1, memory_order_relaxed);
    pthread_mutex_unlock(mutex);
    usleep(PAUSE_US);
    pthread_mutex_lock(mutex);
    return ETIMEDOUT;
}

/* The poll that is under way may have missed something, so it takes the next one too. */
void worker_pace_await_poll(void)
{
    unsigned first = atomic_load_explicit(&polls, memory_order_relaxed);
    while (atomic_load_explicit(&polls, memory_order_relaxed) < first + 2)
        usleep(PAUSE_US);
}
