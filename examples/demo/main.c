/* A headless program to try vktally on. It makes one submit call for each frame. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "examples/demo/renderer.h"

#define EXIT_USAGE 2

static const char usage[] =
    "Usage: vktally-demo [OPTION...]\n"
    "Draws a lake among rocks without a window, on a GPU if there is one.\n"
    "\n"
    "  --frames N      frames to draw (default: 30)\n"
    "  --work PERCENT  scale the shaders' loops; the same is drawn (default: 100)\n"
    "  --overdraw N    layers of smoke to add to the usual 6 (default: 0)\n"
    "  --picture FILE  save the last frame as a PPM image\n";

struct options {
    uint32_t frames;
    struct renderer_load load;
    const char *picture;
};

static uint32_t parse_number(const char *option, const char *text, uint32_t least, uint32_t most)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    if (end == text || *end != '\0' || number < least || number > most) {
        fprintf(stderr, "vktally-demo: %s takes a whole number from %u to %u, not '%s'\n", option,
                least, most, text);
        exit(EXIT_USAGE);
    }
    return (uint32_t)number;
}

static struct options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"frames", required_argument, NULL, 'f'},   {"work", required_argument, NULL, 'w'},
        {"overdraw", required_argument, NULL, 'o'}, {"picture", required_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},           {0},
    };
    struct options options = {.frames = 30, .load.work_percent = 100};
    int letter;
    while ((letter = getopt_long(argc, argv, "h", known, NULL)) != -1) {
        switch (letter) {
        case 'f':
            options.frames = parse_number("--frames", optarg, 1, UINT32_MAX);
            break;
        case 'w':
            options.load.work_percent = parse_number("--work", optarg, 1, 10000);
            break;
        case 'o':
            options.load.extra_smoke = parse_number("--overdraw", optarg, 0, 10000);
            break;
        case 'p':
            options.picture = optarg;
            break;
        case 'h':
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        default:
            fputs(usage, stderr);
            exit(EXIT_USAGE);
        }
    }
    if (optind < argc) {
        fprintf(stderr, "vktally-demo: unexpected argument '%s'\n%s", argv[optind], usage);
        exit(EXIT_USAGE);
    }
    return options;
}

static bool save_picture(const char *path, const uint8_t *pixels)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    fprintf(file, "P6\n%d %d\n255\n", RENDERER_WIDTH, RENDERER_HEIGHT);
    for (size_t i = 0; i < (size_t)RENDERER_WIDTH * RENDERER_HEIGHT; i++)
        fwrite(&pixels[4 * i], 1, 3, file);
    bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    struct kit *kit = kit_create(&(struct kit_options){.api_version = VK_API_VERSION_1_1});
    struct renderer renderer;
    renderer_init(&renderer, kit, options.load);

    VkCommandBuffer commands =
        kit_command_buffer(kit, kit->queues[0].pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    kit_name(kit, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands, "lake");
    VkFence fence = kit_fence(kit);
    for (uint32_t frame = 0; frame < options.frames; frame++) {
        kit_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
        renderer_record(&renderer, commands, frame);
        kit_end(commands);
        kit_submit(kit->queue, 1, &commands, fence);
        kit_wait(kit, fence);
    }
    printf("vktally-demo: %u frames on %s\n", options.frames, kit->properties.deviceName);

    int status = EXIT_SUCCESS;
    if (options.picture && !save_picture(options.picture, renderer.picture.data)) {
        fprintf(stderr, "vktally-demo: cannot write %s: %s\n", options.picture, strerror(errno));
        status = EXIT_FAILURE;
    }
    kit_destroy(kit);
    return status;
}
