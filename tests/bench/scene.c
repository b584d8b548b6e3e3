/*
 * bench-scene: draws a workload's frames when its standard input asks for them, as server.h says.
 * By hand:
 *
 *     echo 5 50 0 | bench-scene --vertices 3000 --queries command
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/bench/frames.h"

struct flag {
    const char *name;
    uint32_t *value;
    const char *const *words; /* in the order of its enum; NULL: it takes a number above 0 */
};

static uint32_t parse_value(const struct flag *flag, const char *text)
{
    if (flag->words) {
        for (uint32_t i = 0; flag->words[i]; i++)
            if (strcmp(flag->words[i], text) == 0)
                return i;
    } else {
        const char *rest = text;
        uint32_t number = server_parse_number(&rest);
        if (number > 0 && *rest == '\0')
            return number;
    }
    kit_fail("%s does not take '%s'", flag->name, text);
}

_Noreturn static void fail_with_usage(const struct flag *flags, size_t count, const char *word)
{
    fputs("Options of bench-scene:\n", stderr);
    for (size_t i = 0; i < count; i++) {
        fprintf(stderr, "  %s %s", flags[i].name, flags[i].words ? flags[i].words[0] : "N");
        for (size_t j = 1; flags[i].words && flags[i].words[j]; j++)
            fprintf(stderr, "|%s", flags[i].words[j]);
        fputc('\n', stderr);
    }
    kit_fail("'%s' is no option, or lacks its value", word);
}

static struct workload_options parse_options(int argc, char **argv)
{
    struct workload_options options = {
        .submits = 1,
        .threads = 1,
        .buffers = 1,
        .in_flight = 1,
        .loops = 1,
        .passes = 20,
        .commands = 500,
        .vertices = 3,
        .size = 100,
        .one_pass_in = 1,
    };
    const struct flag flags[] = {
        {"--work", &options.work,
         KIT_NAMES("draws", "dispatches", "game", "states", "polls", "resources")},
        {"--submits", &options.submits, NULL},
        {"--threads", &options.threads, NULL},
        {"--buffers", &options.buffers, NULL},
        {"--in-flight", &options.in_flight, NULL},
        {"--loops", &options.loops, NULL},
        {"--passes", &options.passes, NULL},
        {"--commands", &options.commands, NULL},
        {"--vertices", &options.vertices, NULL},
        {"--size", &options.size, NULL},
        {"--queries", &options.queries, KIT_NAMES("none", "buffer", "pass", "command")},
        {"--statistics", &options.statistics, KIT_NAMES("none", "own", "all")},
        {"--one-pass-in", &options.one_pass_in, NULL},
        {"--isolate", &options.isolate, KIT_NAMES("off", "on")},
        {"--read", &options.read, KIT_NAMES("copy", "host")},
    };
    for (int i = 1; i < argc; i += 2) {
        size_t found = 0;
        while (found < KIT_COUNT(flags) && strcmp(flags[found].name, argv[i]) != 0)
            found++;
        if (found == KIT_COUNT(flags) || i + 1 == argc)
            fail_with_usage(flags, KIT_COUNT(flags), argv[i]);
        *flags[found].value = parse_value(&flags[found], argv[i + 1]);
    }
    if (options.passes % options.one_pass_in != 0)
        kit_fail("--one-pass-in must divide --passes");
    if ((uint64_t)options.passes * options.commands > SERVER_NUMBER_MAX)
        kit_fail("a command buffer holds at most %d commands", SERVER_NUMBER_MAX);
    return options;
}

static void draw(void *frames, uint64_t times_ns[PART_COUNT])
{
    frames_draw(frames, times_ns);
}

static void wait_all(void *frames)
{
    frames_wait_all(frames);
}

int main(int argc, char **argv)
{
    struct workload_options options = parse_options(argc, argv);
    struct workload workload;
    workload_init(&workload, &options);
    struct frames *frames = frames_create(&workload);
    server_run(workload.kit, &(struct server){frames, draw, wait_all});

    frames_check(frames);
    frames_destroy(frames);
    workload_finish(&workload);
    return EXIT_SUCCESS;
}
