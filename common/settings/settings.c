/* Converts the value of one setting from text and to text. settings_load.c collects the values. */
#include "common/settings/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/model/position.h"
#include "common/os/os.h"
#include "common/util/decimal.h"
#include "common/util/memory.h"
#include "common/util/scan.h"

#define VALUE_SIZE (SETTING_VALUE_MAX + 1)
/* A message quotes at most this many bytes of a wrong value. */
#define QUOTED_MAX 200
#define KEEP_FOR_SAVE_ABOVE_NS (30 * NS_PER_SECOND)
/* A capture of this size has room for its description and a few full chunks. */
#define MAX_SIZE_MIN (1 << 20)

/* A list ends with an empty entry. An amount is written in the first unit that divides it. */
struct unit {
    const char *name;
    uint64_t factor;
};

static const struct unit time_units[] = {
    {"h", 3600 * NS_PER_SECOND},
    {"min", 60 * NS_PER_SECOND},
    {"s", NS_PER_SECOND},
    {"ms", 1000000},
    {"us", 1000},
    {"ns", 1},
    {0},
};

static const struct unit size_units[] = {
    {"TiB", UINT64_C(1) << 40},
    {"TB", 1000000000000},
    {"GiB", 1 << 30},
    {"GB", 1000000000},
    {"MiB", 1 << 20},
    {"MB", 1000000},
    {"KiB", 1 << 10},
    {"B", 1},
    {0},
};

static bool parse_switch(const char *text, bool *on)
{
    static const char *const off_and_on[] = {
        "off", "on", "false", "true", "no", "yes", "0", "1", "disabled", "enabled", NULL,
    };
    int index = scan_choice(text, off_and_on);
    if (index < 0)
        return false;
    *on = index % 2;
    return true;
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

static bool parse_frames(const char *text, struct frame_range *range)
{
    static const char *const dashes[] = {"-", "..", u8"\u2013", u8"\u2212"};
    struct frame_range parsed = {0, UINT64_MAX};
    if (scan_is_word(text, "all")) {
        *range = parsed;
        return true;
    }

    text = skip_spaces(text);
    if (!scan_uint64(&text, &parsed.first))
        return false;
    text = skip_spaces(text);

    const char *upper = NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(dashes) && !upper; i++)
        upper = scan_prefix(text, dashes[i]);
    if (upper) {
        text = skip_spaces(upper);
        scan_uint64(&text, &parsed.last);
    } else {
        parsed.last = parsed.first;
    }
    if (*skip_spaces(text) || parsed.last < parsed.first)
        return false;
    *range = parsed;
    return true;
}

static bool parse_share(char *text, double *share)
{
    const char *rest = text;
    double value;
    if (!scan_decimal(&rest, &value))
        return false;
    const char *unit = scan_trim(text + (rest - text));
    if (strcmp(unit, "%") == 0)
        value /= 100;
    else if (*unit)
        return false;
    if (value > 1)
        return false;
    *share = value;
    return true;
}

static bool parse_budget(char *text, double *budget)
{
    /* The least budget is the least that a capture can store. */
    double share = 0;
    if (!scan_is_word(text, "off") && !(parse_share(text, &share) && share >= 1e-6 && share < 1))
        return false;
    *budget = share;
    return true;
}

/* The unit is required, because a bare 50 may mean seconds or milliseconds. */
static bool parse_amount(const char *text, const struct unit *units, uint64_t least,
                         uint64_t *amount)
{
    double value;
    if (scan_is_word(text, "off")) {
        *amount = 0;
        return true;
    }
    if (!scan_decimal(&text, &value))
        return false;
    while (units->name && !scan_is_word(skip_spaces(text), units->name))
        units++;
    value = value * (double)units->factor + 0.5;
    if (value < (double)least || value > 0x1p60)
        return false;
    *amount = (uint64_t)value;
    return true;
}

static void copy_value(char target[VALUE_SIZE], const char *text)
{
    snprintf(target, VALUE_SIZE, "%s", text);
}

static bool parse_output(const char *text, char output[VALUE_SIZE])
{
    /* No shell expands the tilde in a value from a file, or in --output=~/name. */
    const char *home = scan_prefix(text, "~/") ? os_environment("HOME") : NULL;
    if (!home)
        copy_value(output, scan_is_word(text, "none") ? "" : text);
    else if (strlen(home) + strlen(text + 1) <= SETTING_VALUE_MAX)
        stpcpy(stpcpy(output, home), text + 1);
    else
        return false;
    return true;
}

static bool parse_frame_end(char *text, struct settings *settings)
{
    char *colon = strchr(text, ':');
    const char *argument = "";
    if (colon) {
        *colon = '\0';
        argument = scan_unquote(colon + 1);
    }
    int index = scan_choice(scan_trim(text), frame_end_names);
    uint64_t window = 0;
    bool valid;
    if (index == FRAME_END_LABEL)
        valid = *argument;
    else if (index == FRAME_END_PRESENT && colon)
        valid =
            scan_uint64(&argument, &window) && !*argument && window > 0 && window <= WINDOWS_MAX;
    else /* "boundary" is something that "auto" can become, not a setting. */
        valid = index >= 0 && index != FRAME_END_BOUNDARY && !colon;
    if (!valid)
        return false;
    settings->frame_end = (enum frame_end)index;
    settings->frame_end_window = (uint32_t)window;
    copy_value(settings->frame_end_label, argument);
    return true;
}

/*
 * Rewrites a list in place, without empty items and without spaces or quotes around items, and with
 * the first of `separators` between them. The result is never longer than the input.
 */
static void normalize_list(char *text, const char *separators)
{
    char *end = text;
    for (char *rest = text, *item; (item = scan_list_item(&rest, separators));) {
        size_t length = strlen(item);
        if (end != text)
            *end++ = separators[0];
        memmove(end, item, length);
        end += length;
    }
    *end = '\0';
}

static bool parse_counters(char *text, char counters[VALUE_SIZE])
{
    normalize_list(text, ",;");
    if (*text)
        copy_value(counters, text);
    return *text;
}

/* Leaves `settings` as it was if the text is wrong. */
static bool parse(struct settings *settings, enum setting_id id, char *text)
{
    const char *const *choices = settings_table[id].choices;
    int choice = choices ? scan_choice(text, choices) : 0;
    if (choice < 0)
        return false;

    switch (id) {
    case SETTING_OUTPUT:
        return parse_output(text, settings->output);
    case SETTING_DETAIL:
        settings->detail = (enum detail)choice;
        return true;
    case SETTING_COUNTERS:
        return parse_counters(text, settings->counters);
    case SETTING_DEFINE:
        normalize_list(text, ";");
        copy_value(settings->define, text);
        return true;
    case SETTING_PASSES:
        settings->passes = (enum plan_strategy)choice;
        return true;
    case SETTING_SHADERS:
        settings->shaders = (enum shader_capture)choice;
        return true;
    case SETTING_FRAMES:
        return parse_frames(text, &settings->frames);
    case SETTING_FRAME_END:
        return parse_frame_end(text, settings);
    case SETTING_BUDGET:
        return parse_budget(text, &settings->budget);
    case SETTING_DRAW_SHARE:
        return parse_share(text, &settings->draw_share);
    case SETTING_LABELS:
        normalize_list(text, ",");
        copy_value(settings->labels, text);
        return true;
    case SETTING_ISOLATE:
        return parse_switch(text, &settings->isolate);
    case SETTING_PAUSED:
        return parse_switch(text, &settings->paused);
    case SETTING_KEEP:
        return parse_amount(text, time_units, 1, &settings->keep_ns);
    case SETTING_SAVE_ABOVE:
        return parse_amount(text, time_units, 1, &settings->save_above_ns);
    case SETTING_MAX_SIZE:
        return parse_amount(text, size_units, MAX_SIZE_MIN, &settings->max_size);
    case SETTING_LOG:
        settings->log = (enum log_level)choice;
        return true;
    case SETTING_COUNT:
        break;
    }
    return false;
}

bool settings_set(struct settings *settings, enum setting_id id, const char *value,
                  char error[SETTING_ERROR_SIZE])
{
    const struct setting *setting = &settings_table[id];
    size_t length = strnlen(value, VALUE_SIZE);
    const char *more = length > QUOTED_MAX ? "..." : "";
    if (length > SETTING_VALUE_MAX) {
        snprintf(error, SETTING_ERROR_SIZE, "\"%.*s%s\" is too long; allowed: up to %d bytes",
                 QUOTED_MAX, value, more, SETTING_VALUE_MAX);
        return false;
    }

    char copy[VALUE_SIZE];
    copy_value(copy, value);
    char *text = scan_trim(scan_unquote(copy));
    /* Vulkan Configurator and scripts with unset variables write an empty value for the default. */
    if (!*text) {
        text = copy;
        copy_value(copy, setting->initial);
    }
    if (parse(settings, id, text))
        return true;
    snprintf(error, SETTING_ERROR_SIZE, "\"%.*s%s\" is not valid; allowed: %s", QUOTED_MAX, value,
             more, setting->allowed);
    return false;
}

uint64_t settings_keep_ns(const struct settings *settings)
{
    return settings->keep_ns         ? settings->keep_ns
           : settings->save_above_ns ? KEEP_FOR_SAVE_ABOVE_NS
                                     : 0;
}

void settings_init(struct settings *settings)
{
    char error[SETTING_ERROR_SIZE];
    memset(settings, 0, sizeof(*settings));
    for (int id = 0; id < SETTING_COUNT; id++)
        settings_set(settings, (enum setting_id)id, settings_table[id].initial, error);
}

static void format_frames(struct frame_range frames, char value[VALUE_SIZE])
{
    if (frames.first == 0 && frames.last == UINT64_MAX)
        copy_value(value, "all");
    else if (frames.first == frames.last)
        snprintf(value, VALUE_SIZE, "%" PRIu64, frames.first);
    else if (frames.last == UINT64_MAX)
        snprintf(value, VALUE_SIZE, "%" PRIu64 "-", frames.first);
    else
        snprintf(value, VALUE_SIZE, "%" PRIu64 "-%" PRIu64, frames.first, frames.last);
}

static void format_frame_end(const struct settings *settings, char value[VALUE_SIZE])
{
    const char *name = frame_end_names[settings->frame_end];
    if (settings->frame_end == FRAME_END_LABEL)
        snprintf(value, VALUE_SIZE, "%s:%.*s", name, SETTING_VALUE_MAX - (int)strlen("label:") - 1,
                 settings->frame_end_label);
    else if (settings->frame_end_window)
        snprintf(value, VALUE_SIZE, "%s:%" PRIu32, name, settings->frame_end_window);
    else
        copy_value(value, name);
}

/* %g would take its decimal mark from the program's locale. */
static void format_share(double share, char value[VALUE_SIZE])
{
    size_t length = decimal_format(value, share, 9);
    while (value[length - 1] == '0')
        length--;
    value[length - (value[length - 1] == '.')] = '\0';
}

static void format_budget(double budget, char value[VALUE_SIZE])
{
    if (budget == 0) {
        copy_value(value, "off");
        return;
    }
    format_share(100 * budget, value);
    memcpy(value + strlen(value), "%", sizeof("%"));
}

static void format_amount(uint64_t amount, const struct unit *units, char value[VALUE_SIZE])
{
    while (amount % units->factor != 0)
        units++;
    if (amount)
        snprintf(value, VALUE_SIZE, "%" PRIu64 "%s", amount / units->factor, units->name);
    else
        copy_value(value, "off");
}

void settings_format(const struct settings *settings, enum setting_id id, char value[VALUE_SIZE])
{
    const char *const *choices = settings_table[id].choices;
    switch (id) {
    case SETTING_OUTPUT:
        copy_value(value, *settings->output ? settings->output : "none");
        break;
    case SETTING_DETAIL:
        copy_value(value, choices[settings->detail]);
        break;
    case SETTING_COUNTERS:
        copy_value(value, settings->counters);
        break;
    case SETTING_DEFINE:
        copy_value(value, settings->define);
        break;
    case SETTING_PASSES:
        copy_value(value, choices[settings->passes]);
        break;
    case SETTING_SHADERS:
        copy_value(value, choices[settings->shaders]);
        break;
    case SETTING_FRAMES:
        format_frames(settings->frames, value);
        break;
    case SETTING_FRAME_END:
        format_frame_end(settings, value);
        break;
    case SETTING_BUDGET:
        format_budget(settings->budget, value);
        break;
    case SETTING_DRAW_SHARE:
        format_share(settings->draw_share, value);
        break;
    case SETTING_LABELS:
        copy_value(value, settings->labels);
        break;
    case SETTING_ISOLATE:
        copy_value(value, settings->isolate ? "on" : "off");
        break;
    case SETTING_PAUSED:
        copy_value(value, settings->paused ? "on" : "off");
        break;
    case SETTING_KEEP:
        format_amount(settings->keep_ns, time_units, value);
        break;
    case SETTING_SAVE_ABOVE:
        format_amount(settings->save_above_ns, time_units, value);
        break;
    case SETTING_MAX_SIZE:
        format_amount(settings->max_size, size_units, value);
        break;
    case SETTING_LOG:
        copy_value(value, choices[settings->log]);
        break;
    case SETTING_COUNT:
        break;
    }
}
