/* Makes the time that the profiler waits for room in a pipe pass on the virtual clock too. */
#include <dlfcn.h>
#include <poll.h>
#include <stdint.h>
#include <time.h>

#define NS_PER_SECOND INT64_C(1000000000)

static int64_t real_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
int poll(struct pollfd *files, nfds_t count, int timeout_ms)
{
    int (*next)(struct pollfd *, nfds_t, int);
    *(void **)&next = dlsym(RTLD_NEXT, "poll");
    int64_t begin_ns = real_ns();
    int ready = next(files, count, timeout_ms);
    int64_t ns = real_ns() - begin_ns;
    if (count == 1 && files->events == POLLOUT)
        clock_nanosleep(CLOCK_MONOTONIC, 0,
                        &(struct timespec){ns / NS_PER_SECOND, ns % NS_PER_SECOND}, NULL);
    return ready;
}
