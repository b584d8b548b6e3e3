/* catalog_define(): adds the user's own derived counters from `NAME=FORMULA; NAME=FORMULA`. */
#include <string.h>

#include "common/counters/catalog_private.h"
#include "common/counters/shipped.h"
#include "common/util/scan.h"

#define DEFINITIONS_MAX 256 /* in one call */

struct pending_definition {
    const char *text;
    size_t formula_start;
    char name[COUNTER_NAME_MAX + 1];
    bool done;
    struct pending_definition *waits_for; /* the definition that its last attempt needed first */
};

struct definition_list {
    struct catalog *catalog;
    ARRAY(struct pending_definition) definitions;
    struct pending_definition *current;
};

/* Puts the text of the definition in front of the message. Returns false. */
static bool fail_in_definition(const char *text, struct counter_error *error)
{
    if (!error || error->status == COUNTER_NO_MEMORY)
        return false;
    const int longest = 120;
    struct counter_error cause = *error;
    counter_fail(error, cause.status, "'%.*s%s': %s", longest, text,
                 strlen(text) > (size_t)longest ? "..." : "", cause.message);
    error->column = cause.column;
    return false;
}

static bool is_reserved(const char *name)
{
    /* The CSV export has these columns before the counters. */
    static const char *const words[] = {"all",    "flags", "frame",    "id",    "kind",    "name",
                                        "parent", "path",  "pipeline", "queue", "start_ns"};
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++) {
        if (name_equal(name, words[i]))
            return true;
    }
    /* A script may have defined `shader` before that was a group, and then keeps it. */
    for (enum counter_group group = 0; group < GROUP_SHADER; group++) {
        if (name_equal(name, counter_group_name(group)))
            return true;
    }
    return formula_reserves(name) || name_is_hardware(name);
}

static bool read_name(struct pending_definition *definition, struct counter_error *error)
{
    const char *text = definition->text;
    size_t length = name_length(text);
    if (length == 0 || length > COUNTER_NAME_MAX) {
        counter_fail(error, COUNTER_INVALID,
                     "expected NAME=FORMULA, where NAME has up to %d letters, digits and _",
                     COUNTER_NAME_MAX);
        return counter_fail_at(error, 0);
    }
    memcpy(definition->name, text, length);
    size_t sign = name_skip_spaces(text, length);
    if (text[sign] != '=') {
        counter_fail(error, COUNTER_INVALID, "expected the '=' of NAME=FORMULA");
        return counter_fail_at(error, sign);
    }
    if (is_reserved(definition->name)) {
        counter_fail(error, COUNTER_INVALID, "the name '%s' is reserved", definition->name);
        return counter_fail_at(error, 0);
    }
    definition->formula_start = name_skip_spaces(text, sign + 1);
    return true;
}

/* Splits `text` into definitions at each `;`, in place. */
static bool split_definitions(struct definition_list *list, char *text, struct counter_error *error)
{
    for (char *part = strsep(&text, ";"); part; part = strsep(&text, ";")) {
        part += name_skip_spaces(part, 0);
        for (size_t end = strlen(part); end > 0 && name_is_space(part[end - 1]); end--)
            part[end - 1] = '\0';
        if (!part[0])
            continue;
        if (list->definitions.count == DEFINITIONS_MAX)
            return counter_fail(error, COUNTER_INVALID, "more than %d definitions",
                                DEFINITIONS_MAX);
        struct pending_definition definition = {.text = part};
        if (!read_name(&definition, error))
            return fail_in_definition(part, error);
        if (!array_push(&list->definitions, definition))
            return counter_fail_memory(error);
    }
    return true;
}

/* A script may have defined a name before a later release shipped it, and then keeps it. */
static bool is_taken(const struct counter *known)
{
    return known && !shipped_is_added(known->index);
}

static bool resolve(void *context, const char *name, struct formula_operand *operand,
                    struct counter_error *error)
{
    struct definition_list *list = context;
    for (size_t i = 0; i < list->definitions.count; i++) {
        struct pending_definition *other = &list->definitions.items[i];
        if (!other->done && name_equal(other->name, name) &&
            !is_taken(catalog_lookup(list->catalog, name))) {
            list->current->waits_for = other;
            return counter_fail(error, COUNTER_INVALID, "'%s' is defined in terms of itself", name);
        }
    }
    return catalog_resolve(list->catalog, name, operand, error);
}

static enum counter_unit unit_from_name(const char *name)
{
    static const struct {
        const char *ending;
        enum counter_unit unit;
    } endings[] = {
        {"_ns", UNIT_NANOSECONDS},
        {"_cycles", UNIT_CYCLES},
        {"_bytes", UNIT_BYTES},
        {"_percent", UNIT_PERCENT},
        {"_ratio", UNIT_RATIO},
        {"bytes_per_second", UNIT_BYTES_PER_SECOND},
        {"_per_second", UNIT_ITEMS_PER_SECOND},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(endings); i++) {
        size_t length = strlen(endings[i].ending);
        if (strlen(name) >= length && name_equal(name + strlen(name) - length, endings[i].ending))
            return endings[i].unit;
    }
    return UNIT_GENERIC;
}

static bool same_formula(const char *a, const char *b)
{
    do {
        a += name_skip_spaces(a, 0);
        b += name_skip_spaces(b, 0);
        if (ascii_lower(*a) != ascii_lower(*b++))
            return false;
    } while (*a++);
    return true;
}

static bool try_add(struct definition_list *list, struct pending_definition *pending,
                    struct counter_error *error)
{
    const char *text = pending->text + pending->formula_start;
    list->current = pending;
    pending->waits_for = NULL;
    struct formula *formula =
        formula_create(pending->text, pending->formula_start, resolve, list, error);
    if (!formula)
        return false;

    struct counter *known = catalog_lookup(list->catalog, pending->name);
    if (is_taken(known)) {
        formula_destroy(formula);
        if (known->formula && same_formula(known->definition.formula, text))
            return true;
        counter_fail(error, COUNTER_INVALID, "there is a counter '%s' already%s%.120s",
                     known->definition.name, known->formula ? ": " : "", known->definition.formula);
        return counter_fail_at(error, 0);
    }

    struct counter_definition definition = {
        .name = pending->name,
        .driver_name = "",
        .category = "user",
        .description = text,
        .formula = text,
        .group = GROUP_DERIVED,
        .source = SOURCE_FORMULA,
        .unit = unit_from_name(pending->name),
        .type = TYPE_FLOAT64,
        .merge = MERGE_NONE,
        .flags = COUNTER_USER_DEFINED,
    };
    counter_make_uuid(&definition);
    if (!catalog_append(list->catalog, &definition, formula, error))
        return false;
    if (known)
        known->is_shadowed = true;
    return true;
}

/* Adds one definition: `next` if all of its inputs exist, or else one that it depends on. */
static bool add_next(struct definition_list *list, struct pending_definition *next,
                     struct counter_error *error)
{
    /* After more steps than there are definitions, `next` must be part of a cycle. */
    for (size_t walked = 0; !try_add(list, next, error); walked++) {
        if (!next->waits_for || walked == list->definitions.count)
            return fail_in_definition(next->text, error);
        next = next->waits_for;
    }
    next->done = true;
    return true;
}

/* Removes the definitions from `count` on, and gives shipped counters their names back. */
static void take_back(struct catalog *catalog, uint32_t count)
{
    catalog_truncate(catalog, count);
    for (uint32_t index = SHIPPED_IN_FIRST_RELEASE; index < shipped_count(); index++) {
        struct counter *shipped = catalog_counter(catalog, index);
        if (!catalog_lookup(catalog, shipped->definition.name))
            shipped->is_shadowed = false;
    }
}

bool catalog_define(struct catalog *catalog, const char *definitions, struct counter_error *error)
{
    char *text = memory_copy_text(definitions);
    if (!text)
        return counter_fail_memory(error);
    uint32_t count_before = catalog_count(catalog);
    struct definition_list list = {.catalog = catalog};
    /* An attempt may fail only because it needs a later definition, so it gets its own error. */
    struct counter_error attempt = {0};

    bool added = split_definitions(&list, text, &attempt);
    for (size_t i = 0; added && i < list.definitions.count; i++) {
        while (added && !list.definitions.items[i].done)
            added = add_next(&list, &list.definitions.items[i], &attempt);
    }
    if (!added)
        take_back(catalog, count_before);
    if (!added && error)
        *error = attempt;
    array_finish(&list.definitions);
    memory_free(text);
    return added;
}
