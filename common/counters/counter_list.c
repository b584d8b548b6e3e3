#include "common/counters/counter_list.h"

#include <stdio.h>
#include <string.h>

#include "common/counters/catalog_private.h"
#include "common/util/scan.h"

#define SEPARATORS ",;"
#define BLANKS " \t\r\n"
#define PADDING BLANKS "\"'"
#define ALL_GROUPS (((UINT32_C(1) << GROUP_COUNT) - 1) & ~(UINT32_C(1) << GROUP_SHADER))

static uint32_t groups_named(const struct catalog *catalog, const char *text)
{
    /* A user's formula may be older than a group with its name. */
    if (name_equal(text, counter_group_name(GROUP_SHADER)) && catalog_lookup(catalog, text))
        return 0;
    for (enum counter_group group = 0; group < GROUP_COUNT; group++) {
        if (name_equal(text, counter_group_name(group)))
            return UINT32_C(1) << group;
    }
    return name_equal(text, "all") ? ALL_GROUPS : 0;
}

/* Reads the first `length` bytes of `text` as one item. Returns whether the item is known. */
static bool read_item(const struct catalog *catalog, const char *text, size_t length,
                      struct counter_list_item *item)
{
    /* The quotes around a whole list end up on its first and last items, so they need not pair. */
    for (; length > 0 && strchr(PADDING, *text); length--)
        text++;
    while (length > 0 && strchr(PADDING, text[length - 1]))
        length--;
    char copy[sizeof(item->text)] = {0};
    memcpy(copy, text, length < sizeof(copy) ? length : sizeof(copy) - 1);
    (void)snprintf(item->text, sizeof(item->text), "%s", scan_unquote(copy));

    item->groups = groups_named(catalog, item->text);
    item->is_all = item->groups == ALL_GROUPS;
    item->counter =
        item->groups ? NULL : catalog_at(catalog, catalog_find(catalog, item->text, NULL));
    return item->groups || item->counter;
}

static bool has_known_word(const struct catalog *catalog, const char *text)
{
    for (struct counter_list_item word;; text++) {
        size_t length = strcspn(text, SEPARATORS BLANKS);
        if (read_item(catalog, text, length, &word))
            return true;
        text += length;
        if (!*text || strchr(SEPARATORS, *text))
            return false;
    }
}

bool counter_list_next(struct counter_list *list, struct counter_list_item *item)
{
    while (*list->rest) {
        size_t length = strcspn(list->rest, list->in_words ? SEPARATORS BLANKS : SEPARATORS);
        bool known = read_item(list->catalog, list->rest, length, item);
        /* Text with no known word stays whole, so that a message can quote a misspelled name. */
        if (!known && !list->in_words && has_known_word(list->catalog, list->rest)) {
            list->in_words = true;
            continue;
        }
        list->rest += length;
        if (*list->rest && strchr(SEPARATORS, *list->rest++))
            list->in_words = false;
        if (item->text[0])
            return true;
    }
    return false;
}

bool counter_list_fail_unknown(const struct catalog *catalog, const struct counter_list_item *item,
                               struct counter_error *error)
{
    struct name_hint hint = {.wanted = item->text};
    for (enum counter_group group = 0; group < GROUP_COUNT; group++)
        name_hint_consider(&hint, counter_group_name(group));
    name_hint_consider(&hint, "all");
    return catalog_fail_unknown(catalog, &hint, error);
}

bool counter_list_contains(const struct catalog *catalog, const char *text, const char *name)
{
    struct counter_list list = {.catalog = catalog, .rest = text};
    struct counter_list_item item;
    while (counter_list_next(&list, &item)) {
        if (name_equal(item.text, name))
            return true;
    }
    return false;
}
