#include "cli/analysis/summary/series.h"

#define LONGEST_INITIAL (1U << 20)
#define LONGEST_MIN 16U
/* Drift compares this many equal sections of a run, if each has enough frames. */
#define DRIFT_SECTIONS 4U
#define SECTION_FRAMES_MIN 5U

void series_pool_init(struct series_pool *pool, size_t budget)
{
    *pool = (struct series_pool){.budget = budget, .longest = LONGEST_INITIAL, .random = 1};
}

bool series_pool_tighten(struct series_pool *pool)
{
    if (pool->bytes <= pool->budget || pool->longest == LONGEST_MIN)
        return false;
    pool->longest /= 2;
    return true;
}

static uint32_t next_random(struct series_pool *pool)
{
    pool->random = pool->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(pool->random >> 32);
}

static void halve(struct series *series, struct series_pool *pool)
{
    uint32_t pairs = series->kept / 2;
    for (uint32_t i = 0; i < pairs; i++)
        series->values[i] = series->values[2 * i + (next_random(pool) >> 31)];
    if (series->kept % 2)
        series->values[pairs] = series->values[series->kept - 1];
    series->kept -= pairs;
    series->shift++;
}

static bool resize(struct series *series, struct series_pool *pool, uint32_t capacity)
{
    double *values = memory_resize(series->values, capacity * sizeof(*values));
    if (!values)
        return false;
    pool->bytes -= series->capacity * sizeof(*values);
    pool->bytes += capacity * sizeof(*values);
    series->values = values;
    series->capacity = capacity;
    return true;
}

void series_fit(struct series *series, struct series_pool *pool)
{
    while (series->kept > pool->longest)
        halve(series, pool);
    if (series->capacity > pool->longest)
        resize(series, pool, pool->longest); /* if that fails, the larger block stays */
}

static bool store(struct series *series, struct series_pool *pool, double value)
{
    uint64_t offset = series->count & ((UINT64_C(1) << series->shift) - 1);
    if (offset != 0) {
        /* Reservoir sampling: each frame of this stride is equally likely to be the one kept. */
        if ((next_random(pool) * (offset + 1)) >> 32 == 0)
            series->values[series->kept - 1] = value;
    } else {
        if (series->kept == pool->longest)
            halve(series, pool);
        if (series->kept == series->capacity &&
            !resize(series, pool, series->capacity ? 2 * series->capacity : SERIES_BATCH))
            return false;
        series->values[series->kept++] = value;
    }
    series->sum += value;
    if (series->count == 0 || value < series->min)
        series->min = value;
    if (series->count == 0 || value > series->max)
        series->max = value;
    series->count++;
    return true;
}

static bool store_batch(struct series *series, struct series_pool *pool)
{
    bool stored = true;
    for (uint32_t i = 0; stored && i < series->batched; i++)
        stored = store(series, pool, series->batch[i]);
    series->batched = 0;
    return stored;
}

bool series_add(struct series *series, struct series_pool *pool, double value)
{
    series->batch[series->batched++] = value;
    return series->batched < SERIES_BATCH || store_batch(series, pool);
}

/* Quickselect: moves the value of that rank to its sorted position, with no larger one before it.
 */
static void select_rank(double *values, ptrdiff_t count, ptrdiff_t rank)
{
    struct series_pool generator = {.random = 1};
    ptrdiff_t low = 0;
    ptrdiff_t high = count - 1;
    while (low < high) {
        double pivot = values[low + next_random(&generator) % (uint32_t)(high - low + 1)];
        ptrdiff_t left = low;
        ptrdiff_t right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                double swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        if (rank <= right)
            high = right;
        else if (rank >= left)
            low = left;
        else
            return;
    }
}

/* Uses the nearest rank, so the result is a time that some frame really took. */
static double percentile(double *values, uint32_t count, uint32_t percent)
{
    ptrdiff_t rank = (ptrdiff_t)(((uint64_t)count * percent + 99) / 100) - 1;
    select_rank(values, count, rank);
    return values[rank];
}

static double drift_of(double *values, uint32_t count)
{
    uint32_t length = count / DRIFT_SECTIONS;
    if (length < SECTION_FRAMES_MIN)
        return SUMMARY_ABSENT;
    double lows[DRIFT_SECTIONS];
    for (uint32_t i = 0; i < DRIFT_SECTIONS; i++)
        lows[i] = percentile(values + (size_t)i * length, length, 10);
    /* The slowest section is left out, because it is usually the warm-up. */
    double best = percentile(lows, DRIFT_SECTIONS, 25);
    return best > 0 ? percentile(lows, DRIFT_SECTIONS, 75) / best - 1 : SUMMARY_ABSENT;
}

struct quantiles quantiles_absent(void)
{
    const double none = SUMMARY_ABSENT;
    return (struct quantiles){0,    none, none, none, none,  none, none,
                              none, none, none, none, false, false};
}

static struct quantiles quantiles_of(struct series *series)
{
    struct quantiles quantiles = quantiles_absent();
    if (series->count > 0) {
        double *values = series->values;
        uint32_t kept = series->kept;
        quantiles.count = series->count;
        quantiles.estimated = series->shift > 0;
        quantiles.min = series->min;
        quantiles.max = series->max;
        quantiles.drift = drift_of(values, kept); /* before the values are reordered */
        quantiles.mean = series->sum / (double)series->count;
        quantiles.p99 = percentile(values, kept, 99);
        quantiles.p95 = percentile(values, kept, 95);
        quantiles.p75 = percentile(values, kept, 75);
        quantiles.median = percentile(values, kept, 50);
        if (kept % 2 == 0) {
            select_rank(values + kept / 2, kept / 2, 0);
            quantiles.median = floor((quantiles.median + values[kept / 2]) / 2);
        }
        quantiles.p25 = percentile(values, kept, 25);
        quantiles.p10 = percentile(values, kept, 10);
    }
    return quantiles;
}

double series_count_from(const struct series *series, double least)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < series->kept; i++)
        count += (uint64_t)(series->values[i] >= least) << series->shift;
    for (uint32_t i = 0; i < series->batched; i++)
        count += series->batch[i] >= least;
    return (double)count;
}

bool series_close(struct series *series, struct series_pool *pool, struct quantiles *quantiles)
{
    bool stored = store_batch(series, pool);
    *quantiles = quantiles_of(series);
    series_finish(series);
    return stored;
}

void series_finish(struct series *series)
{
    memory_free(series->values);
    *series = (struct series){0};
}
