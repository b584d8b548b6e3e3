/*
 * The settings. One table defines each of them, and gives its variable, its flag of `vktally run`,
 * its key in vk_layer_settings.txt, its entry in the manifest and its line of help.
 *
 * `struct settings` is a plain value without pointers: copy it freely. A filled one may be read
 * from any thread.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/model/sampling.h"
#include "common/util/log.h"

#define SETTINGS_LAYER_NAME "VK_LAYER_VKTALLY_profiler"
/* The longest value of any setting, in bytes, without its terminator. */
#define SETTING_VALUE_MAX 4095
#define SETTING_ERROR_SIZE 768

/* Both ends are included. If the range has no upper end, `last` is UINT64_MAX. */
struct frame_range {
    uint64_t first, last;
};

/* What a capture holds of each shader. Counting shaders implies SHADERS_CODE. */
enum shader_capture {
    SHADERS_SUMMARY,
    SHADERS_CODE, /* also its SPIR-V, and the driver's statistics */
};

struct settings {
    char output[SETTING_VALUE_MAX + 1]; /* with %e and %p still in it; empty for `none` */
    enum detail detail;
    /* Comma-separated names without spaces around them; never empty. They are not checked here,
     * because only a device's catalog can tell whether they exist. */
    char counters[SETTING_VALUE_MAX + 1];
    char define[SETTING_VALUE_MAX + 1]; /* NAME=FORMULA, with `;` between several; may be empty */
    enum plan_strategy passes;
    enum shader_capture shaders;
    struct frame_range frames;
    enum frame_end frame_end;
    char frame_end_label[SETTING_VALUE_MAX + 1]; /* for FRAME_END_LABEL; else empty */
    uint32_t frame_end_window;                   /* the N of `present:N`, or 0 */
    double draw_share;                           /* 0 to 1 */
    char labels[SETTING_VALUE_MAX + 1]; /* for pattern_list_matches(); empty samples everything */
    double budget;                      /* above 0 and below 1; 0 for `off` */
    bool isolate;
    bool paused;
    uint64_t keep_ns, save_above_ns; /* 0 for `off`; see settings_keep_ns() */
    uint64_t max_size;               /* in bytes; 0 for `off` */
    enum log_level log;
};

enum setting_id {
    SETTING_OUTPUT,
    SETTING_DETAIL,
    SETTING_COUNTERS,
    SETTING_DEFINE,
    SETTING_PASSES,
    SETTING_SHADERS,
    SETTING_FRAMES,
    SETTING_FRAME_END,
    SETTING_BUDGET,
    SETTING_DRAW_SHARE,
    SETTING_LABELS,
    SETTING_ISOLATE,
    SETTING_PAUSED,
    SETTING_KEEP,
    SETTING_SAVE_ABOVE,
    SETTING_MAX_SIZE,
    SETTING_LOG,
    SETTING_COUNT,
};

enum setting_type {
    SETTING_TYPE_PATH,
    SETTING_TYPE_TEXT,
    SETTING_TYPE_CHOICE,
    SETTING_TYPE_SHARE, /* a fraction from 0 to 1 */
    SETTING_TYPE_SWITCH,
};

struct setting {
    const char *name;     /* "frame_end"; the key is vktally_profiler.frame_end */
    const char *variable; /* "VKTALLY_FRAME_END" */
    const char *flag;     /* "frame-end" */
    char letter;          /* of the short flag, or 0 */
    char separator;       /* between the values of a list, or 0 */
    enum setting_type type;
    const char *placeholder; /* for the value in help; NULL for a switch */
    const char *initial;     /* the default, as a user would write it */
    const char *help;
    const char *allowed;        /* follows "allowed: " in messages */
    const char *const *choices; /* for SETTING_TYPE_CHOICE; ends with NULL */
};

extern const struct setting settings_table[SETTING_COUNT];

/* The words for these enums in settings, options and reports. Each list ends with NULL. */
extern const char *const detail_names[DETAIL_COUNT + 1];
extern const char *const frame_end_names[FRAME_END_COUNT + 1];
extern const char *const plan_strategy_names[PLAN_STRATEGY_COUNT + 1];

/* A setting that the program gave through VK_EXT_layer_settings, as text. Give each element of a
 * list as a pair of its own, with `continues` set on all but the first. */
struct setting_pair {
    const char *name;
    const char *value;
    bool continues;
};

/* How much the flight recorder holds, or 0 if there is none. `save_above` turns it on too. */
uint64_t settings_keep_ns(const struct settings *settings);

/* Sets every default. */
void settings_init(struct settings *settings);

/*
 * For the layer. Takes each setting from the first of these that has it: the environment,
 * vk_layer_settings.txt, the program's pairs, the default. Also sets the log level. Wrong values
 * and unknown names are ignored, with one warning for each in a process. Returns their count.
 */
unsigned settings_load(struct settings *settings, const struct setting_pair *pairs, size_t count);

/* Parses one value. If it is wrong, writes a message to `error`, changes nothing and returns false.
 */
bool settings_set(struct settings *settings, enum setting_id id, const char *value,
                  char error[SETTING_ERROR_SIZE]);

/* Writes a value in the form that settings_set() reads. */
void settings_format(const struct settings *settings, enum setting_id id,
                     char value[SETTING_VALUE_MAX + 1]);
