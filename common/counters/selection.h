/*
 * A selection is the set of a catalog's counters that the user asked for. It does not hold the
 * inputs of derived counters; the plan adds those. Counters that the catalog gains later start
 * disabled.
 *
 * One thread at a time may use a selection. The catalog must outlive it.
 */
#pragma once

#include "common/counters/catalog.h"

struct selection;

/* An empty selection, or NULL when memory runs out. */
struct selection *selection_create(const struct catalog *catalog);
void selection_destroy(struct selection *selection);
const struct catalog *selection_catalog(const struct selection *selection);

/* Enables or disables a counter. Only an offered one can be enabled. A failure changes nothing. */
bool selection_set(struct selection *selection, uint32_t index, bool enabled,
                   struct counter_error *error);

/*
 * Adds the counters and groups of a list (see counter_list.h), and the group `commands`, which is
 * always collected.
 *
 * Every valid item takes effect, even if others are not valid. In that case the function returns
 * false and reports the first unknown item as COUNTER_UNKNOWN. If all items are known, it reports
 * the first counter that was named but that the device lacks as COUNTER_NOT_OFFERED.
 */
bool selection_add_list(struct selection *selection, const char *text, struct counter_error *error);
/* Adds every counter from catalog_define(), as selection_add_list() would by name. */
void selection_add_defined(struct selection *selection);

bool selection_is_enabled(const struct selection *selection, uint32_t index);
/* Whether the counter is enabled, or a list asked for it although the device lacks it. */
bool selection_is_requested(const struct selection *selection, uint32_t index);
uint32_t selection_count(const struct selection *selection);
/* The lowest enabled index from `from` on, or COUNTER_NONE. */
uint32_t selection_next(const struct selection *selection, uint32_t from);

/*
 * Checks a list and definitions, either of which may be NULL, without a device. Any name that
 * begins with `hw_` is accepted, because only a driver could tell whether it exists.
 */
bool selection_check(const char *list, const char *definitions, struct counter_error *error);
/*
 * Whether these settings need shaders to be counted: the list has the group `shader` or one of its
 * counters, or a definition uses one. Either may be NULL.
 */
bool selection_asks_for_shaders(const char *list, const char *definitions);
