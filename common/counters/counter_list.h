/*
 * The one parser for lists of counters, such as "time, overdraw". The `counters` setting, the
 * options `--counters` and `--plan`, and the API all read their lists with it. Each of them decides
 * for itself what to do with an item.
 *
 * An item is a counter's name, the driver's name for it, a group or `all`, in any letter case.
 * `all` is every group but `shader`.
 * Commas and semicolons separate items, and blanks and quotes around an item are ignored. A
 * driver's name may contain spaces; in any other text, spaces separate items too.
 *
 *     struct counter_list list = {.catalog = catalog, .rest = text};
 *     struct counter_list_item item;
 *     while (counter_list_next(&list, &item))
 *         use(&item);
 */
#pragma once

#include "common/counters/catalog.h"

/* Set `catalog` and `rest` to begin. Parsing allocates nothing. */
struct counter_list {
    const struct catalog *catalog;
    const char *rest; /* the text that has not been read yet */
    bool in_words;    /* the text up to the next comma is being split at its spaces */
};

/* An item that has neither a counter nor groups is unknown. */
struct counter_list_item {
    const struct counter *counter;          /* the counter that it names, offered or not, or NULL */
    uint32_t groups;                        /* 1 << GROUP_* for each group that it names */
    bool is_all;                            /* it is the word `all` */
    char text[VK_MAX_DESCRIPTION_SIZE + 1]; /* as it was written; longer text is cut */
};

/* Gives the next item that is not empty. Returns false at the end of the list. */
bool counter_list_next(struct counter_list *list, struct counter_list_item *item);

static inline bool counter_list_item_has_group(const struct counter_list_item *item,
                                               enum counter_group group)
{
    return item->groups >> group & 1;
}

/* Reports an unknown item, with the nearest counter or group as a suggestion. Returns false. */
bool counter_list_fail_unknown(const struct catalog *catalog, const struct counter_list_item *item,
                               struct counter_error *error);

/* Whether an item of the list is this very name. `all` does not contain "hardware", for example. */
bool counter_list_contains(const struct catalog *catalog, const char *text, const char *name);
