/* `vktally counters`: lists a device's counters, and the counter passes that a choice needs. */
#include <errno.h>

#include "cli/analysis/scopes/input.h"
#include "cli/support/command.h"
#include "cli/support/devices.h"
#include "cli/support/json_writer.h"
#include "cli/support/table.h"
#include "cli/support/text.h"
#include "common/counters/plan.h"
#include "common/settings/settings.h"

struct listing {
    const struct devices *devices;
    const struct physical_device *device;
    const struct catalog *catalog;
    struct plan *plan; /* NULL without --plan */
};

static const struct {
    enum counter_flag flag;
    const char *word;
    const char *note;
} flag_words[] = {
    {COUNTER_FRAMES_ONLY, "frames_only", "frames only"},
    {COUNTER_RENDER_PASS_SCOPE, "render_pass_scope", "whole render passes only"},
    {COUNTER_SLOWS_WORK, "slows_work", "slows the work"},
    {COUNTER_SEES_OTHER_WORK, "sees_other_work", "also counts concurrent work"},
    {COUNTER_USER_DEFINED, "user_defined", "from --define"},
};

/* The JSON has only the counters that the API has too. */
static bool is_listed(const struct counter *counter)
{
    return counter_is_offered(counter) || counter_is_from_calls(counter);
}

/* Whether a counter pass measures or computes the counter. Those always collected are left out. */
static bool pass_gives(const struct listing *listing, uint32_t pass, const struct counter *counter)
{
    const struct plan_pass *measured = &listing->plan->passes[pass];
    for (uint32_t slot = 0; slot < measured->count; slot++) {
        if (measured->counters[slot] == counter->index)
            return true;
    }
    const struct plan_entry *entry = plan_find(listing->plan, counter->index);
    return entry && entry->pass == pass && counter->definition.group != GROUP_COMMANDS;
}

/* In place of the number of a counter pass: the counters whose inputs are in several passes. */
#define SPANNING UINT32_MAX

/* The name of the next counter that a pass gives, or NULL. Start `position` at 0. */
static const char *next_in_pass(const struct listing *listing, uint32_t pass, uint32_t *position)
{
    while (listing->plan && *position < catalog_count(listing->catalog)) {
        const struct counter *counter = catalog_in_public_order(listing->catalog, (*position)++);
        const struct plan_entry *entry = plan_find(listing->plan, counter->index);
        if (pass == SPANNING ? entry && entry->spans_passes : pass_gives(listing, pass, counter))
            return counter->definition.name;
    }
    return NULL;
}

static void write_pass(struct json_writer *json, const char *key, const struct listing *listing,
                       uint32_t pass)
{
    json_begin_array(json, key);
    uint32_t position = 0;
    for (const char *name; (name = next_in_pass(listing, pass, &position));)
        json_put_string(json, NULL, name);
    json_end(json);
}

static void write_counter(struct json_writer *json, const struct counter_definition *counter)
{
    char uuid[COUNTER_UUID_TEXT_SIZE];
    counter_uuid_text(counter->uuid, uuid);
    json_begin_object(json, NULL);
    json_put_string(json, "name", counter->name);
    json_put_string(json, "group", counter_group_name(counter->group));
    json_put_string(json, "category", counter->category);
    json_put_string(json, "description", counter->description);
    json_put_string(json, "unit", counter_unit_name(counter->unit));
    json_put_string(json, "type", counter_type_name(counter->type));
    json_put_string(json, "uuid", uuid);
    json_put_string(json, "source", counter_source_name(counter->source));
    json_put_string(json, "merge", counter_merge_name(counter->merge));
    json_put_string(json, "formula", counter->formula);
    json_put_string(json, "driver_name", counter->driver_name);
    json_begin_array(json, "flags");
    for (size_t i = 0; i < ARRAY_LENGTH(flag_words); i++) {
        if (counter->flags & flag_words[i].flag)
            json_put_string(json, NULL, flag_words[i].word);
    }
    json_end(json);
    json_begin_array(json, "queue_families");
    for (uint32_t family = 0; family < CATALOG_FAMILIES_MAX; family++) {
        if (counter->families >> family & 1)
            json_put_unsigned(json, NULL, family);
    }
    json_end(json);
    json_end(json);
}

/* Each counter has one line, so that grep returns its whole record. Returns an errno, or 0. */
static int print_json(const struct listing *listing)
{
    struct text out = {.file = stdout};
    struct json_writer json = {.out = &out, .spaced = true};
    json_begin_multiline_object(&json, NULL);
    json_put_string(&json, "device", listing->device->properties.deviceName);
    json_put_string(&json, "driver", listing->device->driver);
    json_begin_multiline_array(&json, "counters");
    for (uint32_t position = 0; position < catalog_count(listing->catalog); position++) {
        const struct counter *counter = catalog_in_public_order(listing->catalog, position);
        if (counter_is_offered(counter))
            write_counter(&json, &counter->definition);
    }
    json_end(&json);
    json_begin_multiline_array(&json, "passes");
    for (uint32_t pass = 0; listing->plan && pass < listing->plan->pass_count; pass++)
        write_pass(&json, NULL, listing, pass);
    json_end(&json);
    write_pass(&json, "spanning", listing, SPANNING);
    json_end(&json);
    text_char(&out, '\n');
    text_finish(&out);
    return out.error;
}

/* Replaces `text` by the names of a pass's counters. Returns false if there are none. */
static bool pass_to_text(const struct listing *listing, uint32_t pass, struct text *text)
{
    text->length = 0;
    uint32_t position = 0;
    for (const char *name; (name = next_in_pass(listing, pass, &position));)
        text_format(text, "%s%s", text->length ? ", " : "", name);
    return text->length > 0;
}

struct column_widths {
    int name, unit;
};

static void widen(int *width, const char *text)
{
    if ((int)strlen(text) > *width)
        *width = (int)strlen(text);
}

/* A row is a paragraph, so that a long description wraps beside its name. */
static void print_counter(struct page *page, struct text *text, const struct column_widths *widths,
                          const struct counter_definition *counter)
{
    text->length = 0;
    text_add(text, counter->description);
    if (*counter->formula && !(counter->flags & COUNTER_USER_DEFINED))
        text_format(text, ": %s", counter->formula);
    for (size_t i = 0; i < ARRAY_LENGTH(flag_words); i++) {
        if (counter->flags & flag_words[i].flag)
            text_format(text, " (%s)", flag_words[i].note);
    }
    char lead[COUNTER_NAME_MAX + 32];
    int width = snprintf(lead, sizeof(lead), "  %-*s  %-*s", widths->name, counter->name,
                         widths->unit, counter_unit_name(counter->unit));
    page_paragraph(page, STYLE_PLAIN, lead, (size_t)width + 2, "%s", text_string(text));
}

static void print_group(struct page *page, struct text *text, const struct catalog *catalog,
                        enum counter_group group)
{
    struct column_widths widths = {0};
    for (uint32_t index = 0; index < catalog_count(catalog); index++) {
        const struct counter *counter = catalog_at(catalog, index);
        if (counter->definition.group == group && is_listed(counter)) {
            widen(&widths.name, counter->definition.name);
            widen(&widths.unit, counter_unit_name(counter->definition.unit));
        }
    }
    page_heading(page, group == GROUP_COMMANDS ? "always collected" : counter_group_name(group));
    if (widths.name == 0)
        page_paragraph(page, STYLE_PLAIN, "", 2, "This device offers none.");
    else if (group == GROUP_SHADER)
        page_paragraph(
            page, STYLE_DIM, "", 2,
            "These count SPIR-V's instructions in rewritten shaders. They have a counter "
            "pass to themselves, and `all` leaves them out.");
    for (uint32_t index = 0; index < catalog_count(catalog); index++) {
        const struct counter *counter = catalog_at(catalog, index);
        if (counter->definition.group == group && is_listed(counter))
            print_counter(page, text, &widths, &counter->definition);
    }
}

static void print_plan(struct page *page, struct text *text, const struct listing *listing)
{
    char line[64];
    uint32_t count = listing->plan->pass_count;
    snprintf(line, sizeof(line), "%u %s", count, count == 1 ? "pass" : "passes");
    page_heading(page, line);
    for (uint32_t pass = 0; pass < count; pass++) {
        if (!pass_to_text(listing, pass, text))
            text_add(text, "only the counters that are always collected");
        snprintf(line, sizeof(line), "  pass %u", pass);
        page_paragraph(page, STYLE_BOLD, line, 13, "%s", text_string(text));
    }
    if (pass_to_text(listing, SPANNING, text))
        page_paragraph(page, STYLE_WARNING, "  spanning", 13, "%s", text_string(text));
}

/* Returns an errno, or 0. */
static int print_table(const struct listing *listing)
{
    struct page page = page_open(stdout);
    struct text text = {0};
    page_paragraph(&page, STYLE_BOLD, "Device", 8, "%s, %s", listing->device->properties.deviceName,
                   listing->device->driver);
    for (uint32_t i = 0; i < listing->devices->count; i++) {
        const struct physical_device *device = &listing->devices->items[i];
        if (device != listing->device)
            page_paragraph(&page, STYLE_DIM, "Also", 8, "%s (--device %u)",
                           device->properties.deviceName, i);
    }
    for (enum counter_group group = 0; group < GROUP_COUNT; group++)
        print_group(&page, &text, listing->catalog, group);
    if (listing->plan)
        print_plan(&page, &text, listing);
    return text_finish(&text) && !page.failed ? 0 : ENOMEM;
}

static bool define(struct catalog *catalog, const struct arguments *arguments)
{
    struct scope_options options = {0};
    struct counter_error error;
    bool defined = input_options_read(&options, arguments);
    if (defined && options.definitions && !catalog_define(catalog, options.definitions, &error)) {
        command_error("--define %s", error.message);
        defined = false;
    }
    input_options_finish(&options);
    return defined;
}

/* Returns NULL after printing an error. */
static struct plan *make_plan(const struct catalog *catalog, const struct arguments *arguments,
                              enum plan_strategy strategy)
{
    struct counter_error error;
    counter_fail_memory(&error);
    struct selection *selection = selection_create(catalog);
    bool good = selection != NULL;
    size_t position = 0;
    for (const char *list; good && (list = arguments_next(arguments, "plan", &position));)
        good = selection_add_list(selection, list, &error);

    struct plan *plan = NULL;
    if (good) {
        selection_add_defined(selection);
        plan = plan_create(selection, strategy);
    }
    if (!plan)
        command_error("--plan: %s", error.message);
    selection_destroy(selection);
    return plan;
}

static int list_device(struct listing *listing, const struct arguments *arguments, bool json,
                       enum plan_strategy strategy)
{
    int status = STATUS_ERROR;
    struct device_catalog offered;
    if (!device_catalog_init(&offered, listing->devices, listing->device) ||
        !define(offered.catalog, arguments))
        goto done;
    listing->catalog = offered.catalog;
    if (arguments_has(arguments, "plan")) {
        listing->plan = make_plan(offered.catalog, arguments, strategy);
        if (!listing->plan)
            goto done;
    }
    int error = json ? print_json(listing) : print_table(listing);
    status = error ? command_error("cannot write the list of counters: %s", strerror(error))
                   : STATUS_DONE;
done:
    plan_destroy(listing->plan);
    device_catalog_finish(&offered);
    return status;
}

static int counters(const struct arguments *arguments)
{
    static const char *const formats[] = {"text", "json", NULL};
    int format = 0;
    int strategy = PLAN_FEWEST;
    if (!arguments_choice(arguments, "format", formats, &format) ||
        !arguments_choice(arguments, "passes", settings_table[SETTING_PASSES].choices, &strategy))
        return STATUS_ERROR;

    static struct devices devices;
    struct listing listing = {.devices = &devices};
    const char *choice = arguments_value(arguments, "device");
    const char *failure = devices_init(&devices, NULL);
    if (failure)
        command_error("%s; see `vktally doctor`", failure);
    else
        listing.device = devices_choose(&devices, choice ? choice : "0");

    int status =
        listing.device ? list_device(&listing, arguments, format == 1, strategy) : STATUS_ERROR;
    devices_finish(&devices);
    return status;
}

static const struct command_option options[] = {
    {.name = "plan",
     .value = "LIST",
     .help = "Also show the counter passes that these counters and groups need"},
    {.name = "passes",
     .value = "STRATEGY",
     .help = "How to split into passes: fewest, time_apart or one_each (default fewest)"},
    DEFINE_COMMAND_OPTION,
    {.name = "device",
     .value = "DEVICE",
     .help = "A device's number or a part of its name (default 0)"},
    {.name = "format", .letter = 'f', .value = "FORMAT", .help = "text or json (default text)"},
    {0},
};

const struct command counters_command = {
    .name = "counters",
    .summary = "List the counters of a device, and plan their passes",
    .operands = "",
    .description = "Lists the counters that a device offers, by group. Give their names, or the "
                   "names of groups, to `vktally run --counters`. Counters that the GPU cannot "
                   "collect at once "
                   "are split into counter passes, and each frame collects one of them.\n\n"
                   "  vktally counters --plan time,hardware",
    .options = options,
    .run = counters,
};
