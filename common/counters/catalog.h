/*
 * The catalog lists every counter that vktally knows for one device, whether or not the device
 * offers it.
 *
 * The counters that vktally ships come first (see shipped.h), then the driver's hardware counters,
 * then those that the user defines. A counter that the device lacks keeps its index, so that a
 * capture can show its column as unsupported. Lists for users leave out the counters for which
 * counter_is_offered() is false.
 *
 * Indices past those of builtin.h may differ between releases. A capture therefore stores the
 * definitions, and its reader maps the stored indices through catalog_restore().
 *
 * Adding counters keeps all indices and pointers valid, but must not run concurrently with any
 * other use of the catalog, except as catalog_share() allows. Everything else may be called from
 * any number of threads.
 */
#pragma once

#include "common/counters/counter.h"
#include "common/counters/error.h"
#include "common/counters/source.h"

#define CATALOG_FAMILIES_MAX 32 /* further queue families count nothing */
#define CATALOG_COUNTERS_MAX 16384

/*
 * Asks the driver whether one query on this queue family can collect all these counters in a single
 * run of the work. `indices` are the driver's own.
 */
typedef bool hardware_fits(void *context, uint32_t family, const uint32_t *indices, uint32_t count);

struct device_description {
    uint32_t family_count;
    struct family_description *families;
    hardware_fits *fits; /* NULL means that any set fits */
    void *fits_context;  /* must outlive the catalog, unlike the rest of the description */
};

struct catalog;

/*
 * With a NULL device, no counter is offered until catalog_restore() says so. Returns NULL when
 * memory runs out.
 */
struct catalog *catalog_create(const struct device_description *device);
void catalog_destroy(struct catalog *catalog);

/*
 * Validates and adds a definition that was read from a capture, and gives its index in this
 * catalog. A counter that this release ships keeps its own definition, and takes only the stored
 * queue families. Restore a derived counter after its inputs. A failure changes nothing.
 *
 * A user's formula may be older than a shipped counter with its name. It then keeps its definition
 * and shadows that counter: the name finds the user's formula, while the shipped formulas go on
 * using the shipped counter. The counters of `enum fixed_counter` cannot be shadowed.
 */
bool catalog_restore(struct catalog *catalog, const struct counter_definition *stored,
                     uint32_t *index, struct counter_error *error);

/*
 * Adds derived counters from `NAME=FORMULA`, or from several of those with `;` between them. They
 * may refer to each other in any order, but not in a cycle. A definition may be repeated, but not
 * changed. The new counters get the indices from catalog_count() on. A failure changes nothing.
 */
bool catalog_define(struct catalog *catalog, const char *definitions, struct counter_error *error);

/*
 * Limits the catalog to `extra` further counters, which come last in the public order. While those
 * are being defined, other threads may then use the existing counters by their indices, as
 * selections and plans do, but not by their names. Returns false when memory runs out.
 */
bool catalog_share(struct catalog *catalog, uint32_t extra);

uint32_t catalog_count(const struct catalog *catalog);
uint32_t catalog_family_count(const struct catalog *catalog);
/* Returns NULL past the last counter. */
const struct counter *catalog_at(const struct catalog *catalog, uint32_t index);
/*
 * The counter at `position` in the order that scripts and programs see, which is that of the
 * export's columns and of the API's counter numbers. It is the order of the indices, except that
 * the counters that vktally has gained since its first release come last. A new shipped counter
 * therefore moves none of the first release's, the driver's or the user's.
 */
const struct counter *catalog_in_public_order(const struct catalog *catalog, uint32_t position);

/* Whether the counter has this source, or is derived from one that has. */
bool catalog_uses_source(const struct catalog *catalog, uint32_t index, enum counter_source source);

/*
 * Finds a counter, offered or not, by its name or by the driver's name for it, in any letter case.
 * If there is none, returns COUNTER_NONE, and the error suggests the nearest name.
 */
uint32_t catalog_find(const struct catalog *catalog, const char *name, struct counter_error *error);

/*
 * Whether one counter pass can collect all of these counters on every queue family. Only hardware
 * counters are limited. `scratch` must have room for `count` indices.
 */
bool catalog_fits_one_pass(const struct catalog *catalog, const uint32_t *counters, uint32_t count,
                           uint32_t *scratch);
