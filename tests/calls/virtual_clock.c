/*
 * Replaces CLOCK_MONOTONIC for the whole process by a clock that only sleeping moves, and that
 * takes no real time to do so. Every time in a capture then follows from the scene by arithmetic,
 * however busy the machine is.
 *
 * The clock starts a day ahead. The kernel still counts timed waits on the real one, so none of
 * them ends early, and the profiler's worker collects when the device is destroyed.
 */
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_SECOND UINT64_C(1000000000)

static _Atomic uint64_t now_ns;

static uint64_t to_ns(const struct timespec *time)
{
    return (uint64_t)time->tv_sec * NS_PER_SECOND + (uint64_t)time->tv_nsec;
}

__attribute__((constructor)) static void start_clock(void)
{
    struct timespec real;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &real);
    now_ns = to_ns(&real) + NS_PER_SECOND * 24 * 3600;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC)
        return (int)syscall(SYS_clock_gettime, clock, time);
    uint64_t ns = now_ns;
    *time = (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
    return 0;
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
    if (clock != CLOCK_MONOTONIC)
        return (int)syscall(SYS_clock_nanosleep, clock, flags, time, left);
    uint64_t end_ns = to_ns(time) + (flags & TIMER_ABSTIME ? 0 : now_ns);
    if (end_ns > now_ns)
        now_ns = end_ns;
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
