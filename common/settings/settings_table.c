/* This file calls nothing, so that the build can compile it alone to write the manifest. */
#include "common/settings/settings.h"

#define SWITCH_VALUES "on, off, true, false, yes, no, 1, 0"

const char *const detail_names[DETAIL_COUNT + 1] = {
    [DETAIL_SUBMIT] = "submit",
    [DETAIL_PASS] = "pass",
    [DETAIL_DRAW] = "draw",
};

const char *const frame_end_names[FRAME_END_COUNT + 1] = {
    [FRAME_END_AUTO] = "auto",   [FRAME_END_PRESENT] = "present",   [FRAME_END_SUBMIT] = "submit",
    [FRAME_END_LABEL] = "label", [FRAME_END_BOUNDARY] = "boundary",
};

const char *const plan_strategy_names[PLAN_STRATEGY_COUNT + 1] = {
    [PLAN_FEWEST] = "fewest",
    [PLAN_TIME_APART] = "time_apart",
    [PLAN_ONE_EACH] = "one_each",
};

static const char *const shader_capture_names[] = {
    [SHADERS_SUMMARY] = "summary",
    [SHADERS_CODE] = "code",
    NULL,
};

static const char *const log_level_names[] = {
    [LOG_QUIET] = "quiet", [LOG_WARN] = "warn", [LOG_INFO] = "info", [LOG_DEBUG] = "debug", NULL,
};

const struct setting settings_table[SETTING_COUNT] = {
    [SETTING_OUTPUT] =
        {
            .name = "output",
            .variable = "VKTALLY_OUTPUT",
            .flag = "output",
            .letter = 'o',
            .type = SETTING_TYPE_PATH,
            .placeholder = "PATH",
            .initial = "%e-%p.tally",
            .help = "Where to write the capture",
            .allowed = "a path, with %e for the program's name and %p for its process id, or none",
        },
    [SETTING_DETAIL] =
        {
            .name = "detail",
            .variable = "VKTALLY_DETAIL",
            .flag = "detail",
            .type = SETTING_TYPE_CHOICE,
            .placeholder = "LEVEL",
            .initial = "pass",
            .help = "The smallest scopes to measure: command buffers, labels and render passes, or "
                    "single draws and other commands",
            .allowed = "submit, pass, draw",
            .choices = detail_names,
        },
    [SETTING_COUNTERS] =
        {
            .name = "counters",
            .variable = "VKTALLY_COUNTERS",
            .flag = "counters",
            .separator = ',',
            .type = SETTING_TYPE_TEXT,
            .placeholder = "LIST",
            .initial = "time,statistics",
            .help = "The counters to collect",
            .allowed = "names of counters and the groups time, statistics, occlusion, derived, "
                       "hardware, all and shader, with commas between them",
        },
    [SETTING_DEFINE] =
        {
            .name = "define",
            .variable = "VKTALLY_DEFINE",
            .flag = "define",
            .separator = ';',
            .type = SETTING_TYPE_TEXT,
            .placeholder = "NAME=FORMULA",
            .initial = "",
            .help = "Your own derived counters, to be collected too",
            .allowed = "NAME=FORMULA, or several with semicolons between them",
        },
    [SETTING_PASSES] =
        {
            .name = "passes",
            .variable = "VKTALLY_PASSES",
            .flag = "passes",
            .type = SETTING_TYPE_CHOICE,
            .placeholder = "PLAN",
            .initial = "fewest",
            .help = "How to spread counters over frames: as few frames as possible, timestamps in "
                    "frames of their own, or one counter in each frame",
            .allowed = "fewest, time_apart, one_each",
            .choices = plan_strategy_names,
        },
    [SETTING_SHADERS] =
        {
            .name = "shaders",
            .variable = "VKTALLY_SHADERS",
            .flag = "shaders",
            .type = SETTING_TYPE_CHOICE,
            .placeholder = "LEVEL",
            .initial = "summary",
            .help = "What to keep of each shader: a summary, or also its SPIR-V and the driver's "
                    "statistics, as shader counters always do",
            .allowed = "summary, code",
            .choices = shader_capture_names,
        },
    [SETTING_FRAMES] =
        {
            .name = "frames",
            .variable = "VKTALLY_FRAMES",
            .flag = "frames",
            .type = SETTING_TYPE_TEXT,
            .placeholder = "RANGE",
            .initial = "all",
            .help = "The frames to sample, counted from 0",
            .allowed = "all, a frame such as 7, or a range such as 100-199 or 100-",
        },
    [SETTING_FRAME_END] =
        {
            .name = "frame_end",
            .variable = "VKTALLY_FRAME_END",
            .flag = "frame-end",
            .type = SETTING_TYPE_TEXT,
            .placeholder = "EVENT",
            .initial = "auto",
            .help = "What ends a frame",
            .allowed = "auto, present, present:N for window 1 to 16, submit, label:NAME",
        },
    [SETTING_BUDGET] =
        {
            .name = "budget",
            .variable = "VKTALLY_BUDGET",
            .flag = "budget",
            .type = SETTING_TYPE_TEXT,
            .placeholder = "SHARE",
            .initial = "off",
            .help = "Sample only as many frames as make the program this much slower",
            .allowed = "off, or a share between 0% and 100%, such as 2%",
        },
    [SETTING_DRAW_SHARE] =
        {
            .name = "draw_share",
            .variable = "VKTALLY_DRAW_SHARE",
            .flag = "draw-share",
            .type = SETTING_TYPE_SHARE,
            .placeholder = "SHARE",
            .initial = "1",
            .help = "The share of each frame's render passes and batches that get draw detail; "
                    "they take turns",
            .allowed = "0 to 1, or 0% to 100%",
        },
    [SETTING_LABELS] =
        {
            .name = "labels",
            .variable = "VKTALLY_LABELS",
            .flag = "labels",
            .separator = ',',
            .type = SETTING_TYPE_TEXT,
            .placeholder = "PATTERNS",
            .initial = "",
            .help = "Sample only inside the labels that match",
            .allowed = "patterns with * and ?, with commas between them",
        },
    [SETTING_ISOLATE] =
        {
            .name = "isolate",
            .variable = "VKTALLY_ISOLATE",
            .flag = "isolate",
            .type = SETTING_TYPE_SWITCH,
            .initial = "off",
            .help = "Put a full barrier around each scope outside render passes, so that their "
                    "times do not overlap",
            .allowed = SWITCH_VALUES,
        },
    [SETTING_PAUSED] =
        {
            .name = "paused",
            .variable = "VKTALLY_PAUSED",
            .flag = "paused",
            .type = SETTING_TYPE_SWITCH,
            .initial = "off",
            .help = "Sample nothing until `vktally start PID`",
            .allowed = SWITCH_VALUES,
        },
    [SETTING_KEEP] =
        {
            .name = "keep",
            .variable = "VKTALLY_KEEP",
            .flag = "keep",
            .type = SETTING_TYPE_TEXT,
            .placeholder = "TIME",
            .initial = "off",
            .help = "Hold only the latest frames, in memory, and write them on `vktally save PID`, "
                    "at a lost device and at exit",
            .allowed = "off, or a time in ms, s, min or h, such as 30s",
        },
    [SETTING_SAVE_ABOVE] =
        {
            .name = "save_above",
            .variable = "VKTALLY_SAVE_ABOVE",
            .flag = "save-above",
            .type = SETTING_TYPE_TEXT,
            .placeholder = "TIME",
            .initial = "off",
            .help = "Also write the kept frames after one that takes longer than this; it keeps "
                    "30s unless keep gives a time",
            .allowed = "off, or a time in ms, s, min or h, such as 50ms",
        },
    [SETTING_MAX_SIZE] =
        {
            .name = "max_size",
            .variable = "VKTALLY_MAX_SIZE",
            .flag = "max-size",
            .type = SETTING_TYPE_TEXT,
            .placeholder = "SIZE",
            .initial = "off",
            .help = "End the capture at this size, or with keep, hold no more than this",
            .allowed = "off, or at least 1MiB, in KiB, MiB, GiB, TiB, MB, GB or TB, such as 2GiB",
        },
    [SETTING_LOG] =
        {
            .name = "log",
            .variable = "VKTALLY_LOG",
            .flag = "log",
            .type = SETTING_TYPE_CHOICE,
            .placeholder = "LEVEL",
            .initial = "warn",
            .help = "How much to print on standard error",
            .allowed = "quiet, warn, info, debug",
            .choices = log_level_names,
        },
};
