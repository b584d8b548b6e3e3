/*
 * Keeps one time for each frame, in bounded memory, to compute quantiles from them.
 *
 * A series keeps every value until its pool's budget is used up. From then on the longest series
 * keep one value of every 2, 4, 8... frames. That value is chosen at random, because a fixed stride
 * could always miss work that runs every Nth frame. The seed is fixed, so the same capture always
 * gives the same result.
 */
#pragma once

#include "cli/analysis/summary/summary.h"

#define SERIES_BATCH 8

struct series {
    /* New values wait here, because touching the page of `values` for each one is slow. */
    double batch[SERIES_BATCH];
    uint32_t batched;
    double *values;
    uint32_t kept, capacity;
    uint32_t shift; /* one value of every 1 << shift is kept */
    uint64_t count; /* of all values, kept or not */
    double min, max, sum;
};

/* The memory budget and the random numbers that several series share. */
struct series_pool {
    size_t budget, bytes;
    uint32_t longest; /* the most values that a series may keep; a power of two */
    uint64_t random;
};

void series_pool_init(struct series_pool *pool, size_t budget);
/* If the pool is over its budget, halves `longest` and returns true. Then call series_fit(). */
bool series_pool_tighten(struct series_pool *pool);
/* Thins out a series until it is no longer than the pool allows. */
void series_fit(struct series *series, struct series_pool *pool);

/* All zeros is an empty series. Returns false when memory runs out. */
bool series_add(struct series *series, struct series_pool *pool, double value);
/* How many values are at least `least`. It is an estimate if the series was thinned out. */
double series_count_from(const struct series *series, double least);
/* Gives the quantiles and leaves the series empty. Returns false when memory runs out. */
bool series_close(struct series *series, struct series_pool *pool, struct quantiles *quantiles);
void series_finish(struct series *series);

struct quantiles quantiles_absent(void);
