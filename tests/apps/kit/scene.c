#include "tests/apps/kit/kit.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char **arguments;
static int argument_count;

int kit_main(int argc, char **argv, const struct kit_scene *const *tables)
{
    if (argc < 2) {
        (void)fprintf(stderr, "usage: %s SCENE [ARGUMENT...] | --list\n", argv[0]);
        return 2;
    }
    arguments = argv + 2;
    argument_count = argc - 2;

    bool list = strcmp(argv[1], "--list") == 0;
    for (; *tables; tables++) {
        for (const struct kit_scene *scene = *tables; scene->name; scene++) {
            if (list) {
                puts(scene->name);
            } else if (strcmp(scene->name, argv[1]) == 0) {
                scene->run();
                return 0;
            }
        }
    }
    if (list)
        return 0;
    (void)fprintf(stderr, "no scene '%s'; --list gives the names\n", argv[1]);
    return 2;
}

const char *kit_argument(int index, const char *fallback)
{
    return index < argument_count ? arguments[index] : fallback;
}

uint32_t kit_number(int index, uint32_t fallback)
{
    const char *text = kit_argument(index, NULL);
    if (!text)
        return fallback;
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    if (end == text || *end || number > UINT32_MAX)
        kit_fail("'%s' is not a number", text);
    return (uint32_t)number;
}

void kit_fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    (void)fputs("failed: ", stderr);
    (void)vfprintf(stderr, format, values);
    (void)fputc('\n', stderr);
    va_end(values);
    exit(1);
}

void kit_skip_headers(void)
{
    (void)fprintf(stderr, "skip: the Vulkan headers 1.%u.%u are too old for this scene\n",
                  VK_API_VERSION_MINOR(VK_HEADER_VERSION_COMPLETE), VK_HEADER_VERSION);
    exit(KIT_SKIPPED);
}

void kit_check(VkResult result, const char *call)
{
    if (result != VK_SUCCESS)
        kit_fail("%s gave %d", call, result);
}

void *kit_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        kit_fail("out of memory");
    return memory;
}
