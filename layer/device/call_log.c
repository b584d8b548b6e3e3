#include "layer/device/call_log.h"

#include "common/os/thread.h"
#include "common/util/memory.h"
#include "common/util/peak.h"

#define CHUNK_CALLS 128
/* No worker runs before the first submit, so the log needs a limit: about 13 MiB. */
#define CHUNKS_MAX 1024
/* A thread holds its lane for some nanoseconds, unless it has lost its core. */
#define TAKE_ATTEMPTS 256

struct call_chunk {
    struct call_chunk *older;
    uint64_t period;
    uint32_t count;
    uint32_t period_start; /* the first call of `period` */
    struct call calls[CHUNK_CALLS];
};

static struct call_chunk taken; /* only its address is used */

/* Returns `&taken` if another thread has them. */
static struct call_chunk *take_lane(struct call_lane *lane)
{
    return atomic_exchange(&lane->newest, &taken);
}

static void return_lane(struct call_lane *lane, struct call_chunk *newest)
{
    atomic_store_explicit(&lane->newest, newest, memory_order_release);
}

static void free_chunks(struct call_log *log, struct call_chunk *chunk)
{
    for (struct call_chunk *older; chunk; chunk = older) {
        older = chunk->older;
        log->chunk_count--;
        memory_free(chunk);
    }
}

void call_log_finish(struct call_log *log)
{
    for (size_t i = 0; i < CALL_LOG_LANES; i++) {
        free_chunks(log, log->lanes[i].newest);
        free_chunks(log, log->lanes[i].spare);
    }
}

static struct call_chunk *new_chunk(struct call_log *log, struct call_lane *lane)
{
    struct call_chunk *chunk = atomic_exchange(&lane->spare, NULL);
    if (chunk || log->chunk_count >= CHUNKS_MAX)
        return chunk;
    chunk = memory_alloc(1, sizeof(*chunk));
    log->chunk_count += chunk != NULL;
    return chunk;
}

static bool is_short(const struct call *call)
{
    return call->amounts.calls > 1 || call->end_ns - call->begin_ns < CALL_LONG_NS;
}

/* The time since the total's last call, if the thread spun in it. 0 is VK_SUCCESS. */
static uint64_t spin_before(const struct call *total, const struct call *call)
{
    uint64_t gap_ns = call->begin_ns - total->end_ns;
    /* A semaphore's value is read with success, whether or not it is the awaited one. */
    bool may_await =
        total->result != 0 || call->result != 0 || call->type == CALL_GET_SEMAPHORE_VALUE;
    return may_await && gap_ns <= CALL_SPIN_GAP_NS ? gap_ns : 0;
}

static bool add_to_total(struct call_chunk *chunk, uint64_t period, const struct call *call)
{
    if (!chunk || chunk->period != period || !is_short(call))
        return false;
    for (uint32_t i = chunk->count; i-- > chunk->period_start;) {
        struct call *total = &chunk->calls[i];
        if (total->type != call->type || total->thread != call->thread || !is_short(total))
            continue;
        total->amounts.spin_ns += spin_before(total, call);
        total->end_ns = call->end_ns;
        total->result = call->result;
        total->object = total->object == call->object ? call->object : 0;
        call_amounts_add(&total->amounts, &call->amounts);
        return true;
    }
    return false;
}

/* Returns the lane's newest chunk. */
static struct call_chunk *append(struct call_log *log, struct call_lane *lane,
                                 struct call_chunk *newest, uint64_t period,
                                 const struct call *call)
{
    if (!newest || newest->count == CHUNK_CALLS) {
        struct call_chunk *chunk = new_chunk(log, lane);
        if (!chunk) {
            peak_raise(&log->lost_ns, call->end_ns);
            return newest;
        }
        chunk->older = newest;
        chunk->count = chunk->period_start = 0;
        newest = chunk;
    }
    if (newest->period != period)
        newest->period_start = newest->count;
    newest->period = period;
    newest->calls[newest->count++] = *call;
    return newest;
}

/*
 * The call's end is read while its thread holds the lane. So if the worker finds the lane free, it
 * gets every call there that has an earlier end.
 */
int32_t call_log_add(struct call_log *log, struct call *call, int32_t result)
{
    if (!log->enabled)
        return result;
    call->thread = os_thread_id();
    call->result = result;
    for (uint32_t i = 0; i < CALL_LOG_LANES; i++) {
        struct call_lane *lane = &log->lanes[(call->thread + i) % CALL_LOG_LANES];
        struct call_chunk *newest = take_lane(lane);
        if (newest == &taken)
            continue;
        call->end_ns = os_monotonic_ns();
        call->amounts.calls = 1;
        if (call->amounts.busy_ns == 0)
            call->amounts.busy_ns = call->end_ns - call->begin_ns;
        uint64_t period = atomic_load_explicit(&log->period, memory_order_relaxed);
        if (!add_to_total(newest, period, call))
            newest = append(log, lane, newest, period, call);
        return_lane(lane, newest);
        return result;
    }
    peak_raise(&log->lost_ns, os_monotonic_ns());
    return result;
}

static struct call_chunk *reversed(struct call_chunk *chunk)
{
    struct call_chunk *first = NULL;
    for (struct call_chunk *next; chunk; chunk = next) {
        next = chunk->older;
        chunk->older = first;
        first = chunk;
    }
    return first;
}

bool call_log_take(struct call_log *log, void (*use)(void *context, const struct call *call),
                   void *context)
{
    bool has_all = true;
    for (struct call_lane *lane = log->lanes; lane < log->lanes + CALL_LOG_LANES; lane++) {
        struct call_chunk *newest = lane->newest;
        if (!newest)
            continue;
        for (int attempt = 0; attempt < TAKE_ATTEMPTS; attempt++) {
            newest = lane->newest;
            if (newest != &taken && atomic_compare_exchange_strong(&lane->newest, &newest, NULL))
                break;
            newest = &taken;
        }
        if (newest == &taken) {
            has_all = false;
            continue;
        }
        struct call_chunk *oldest = reversed(newest);
        if (!oldest)
            continue;
        for (const struct call_chunk *chunk = oldest; chunk; chunk = chunk->older) {
            for (uint32_t i = 0; i < chunk->count; i++)
                use(context, &chunk->calls[i]);
        }
        free_chunks(log, oldest->older);
        oldest->older = NULL;
        free_chunks(log, atomic_exchange(&lane->spare, oldest));
    }
    return has_all;
}
