/*
 * Computes the values of one sample, tag or frame. It merges the sample results of each pass, and
 * then takes each counter from the pass that collected it. Formulas are evaluated last, so a ratio
 * is a ratio of sums and not an average of ratios.
 */
#pragma once

#include "layer/api/device.h"
#include "layer/api/sample_result.h"

/* A counter's value as 64 raw bits, or the status and scope flags that say why it is absent. */
struct counter_reading {
    vktally_status status;
    uint32_t flags;
    uint64_t bits;
};

/* Reads a measured counter, which has this position among the inputs of a formula. */
typedef struct counter_reading input_reader(const void *context, uint32_t position,
                                            const struct counter *counter);

/* Reads a counter, or evaluates its formula. `facts` may be NULL. Logs nothing. */
vktally_value totals_evaluate(const struct api_device *api, const struct counter *counter,
                              const struct formula_facts *facts, input_reader *read,
                              const void *context);

struct totals;

/*
 * Returns empty totals, or NULL when memory runs out. Counters that only frames have can be read
 * only if `is_frame` is set.
 */
struct totals *totals_create(const struct api_device *api, const struct result_set *set,
                             bool is_frame);
/* Accepts NULL. */
void totals_destroy(struct totals *totals);

void totals_add(struct totals *totals, uint32_t pass, const struct sample_result *result);
/* Makes every value that depends on this pass fail with `status`. */
void totals_fail(struct totals *totals, uint32_t pass, vktally_status status);

/* Call this only after the last totals_add(). Logs nothing. */
vktally_value totals_value(struct totals *totals, const struct plan_entry *entry);
/*
 * Reads one counter by its public number. Returns the value's status, and logs it if it is an
 * error.
 */
vktally_status totals_read(struct totals *totals, uint32_t number, vktally_value *value);
