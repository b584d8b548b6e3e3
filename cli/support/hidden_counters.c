#include "cli/support/hidden_counters.h"

#include <stdio.h>
#include <string.h>

#include "common/os/file.h"
#include "common/os/os.h"
#include "common/util/memory.h"

#define EXTENSION VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME
#define SMALL_FILE_SIZE 512

/* The text is empty if the file cannot be read. */
static void read_small_file(const char *path, char text[SMALL_FILE_SIZE])
{
    os_file file = os_file_open(path);
    ptrdiff_t size = file == OS_NO_FILE ? 0 : os_file_read(file, text, SMALL_FILE_SIZE - 1);
    text[size > 0 ? size : 0] = '\0';
    os_file_close(file);
}

/* Whether a variable, which is a list as Mesa reads it, has the word or `all`. */
static bool variable_has(const char *name, const char *word)
{
    for (const char *at = os_environment(name); at && *at; at += strspn(at, ", ")) {
        size_t length = strcspn(at, ", ");
        if ((length == strlen(word) && strncmp(at, word, length) == 0) ||
            (length == strlen("all") && strncmp(at, "all", length) == 0))
            return true;
        at += length;
    }
    return false;
}

/* Both kernel drivers may be loaded, so only the sysctl of the device's own one counts. */
static bool explain_anv(struct text *text, int render_node)
{
    static const struct {
        const char *driver, *sysctl;
    } kernels[] = {{"i915", "perf_stream_paranoid"}, {"xe", "observation_paranoid"}};
    if (render_node < 0 || os_is_root())
        return false;
    char path[128], description[SMALL_FILE_SIZE];
    snprintf(path, sizeof(path), "/sys/class/drm/renderD%d/device/uevent", render_node);
    read_small_file(path, description);
    for (size_t i = 0; i < ARRAY_LENGTH(kernels); i++) {
        char line[32], value[SMALL_FILE_SIZE];
        snprintf(line, sizeof(line), "DRIVER=%s\n", kernels[i].driver);
        snprintf(path, sizeof(path), "/proc/sys/dev/%s/%s", kernels[i].driver, kernels[i].sysctl);
        read_small_file(path, value);
        if (strstr(description, line) && *value && *value != '0') {
            text_format(text,
                        "ANV hides " EXTENSION " from all but root; to allow it, run `sudo sysctl "
                        "dev.%s.%s=0`",
                        kernels[i].driver, kernels[i].sysctl);
            return true;
        }
    }
    return false;
}

void hidden_counters_explain(struct text *text, const struct physical_device *device)
{
    uint32_t id = device->driver_id;
    if (id == VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA && explain_anv(text, device->render_node))
        return;
    if (id == VK_DRIVER_ID_MESA_TURNIP && !variable_has("TU_DEBUG", "perfc") &&
        !variable_has("TU_DEBUG", "perfcraw"))
        text_add(text, "Turnip hides " EXTENSION "; run with TU_DEBUG=perfc");
    else if (id == VK_DRIVER_ID_MESA_RADV && variable_has("MESA_VK_TRACE", "rgp"))
        text_add(text, "RADV hides " EXTENSION " while MESA_VK_TRACE has rgp; unset that");
    else
        text_add(text, "the driver lacks " EXTENSION);

    if (id == VK_DRIVER_ID_MESA_TURNIP)
        text_add(text, ". As of Mesa 26.1, Turnip has it only up to Adreno 7xx");
    else if (id == VK_DRIVER_ID_MESA_RADV)
        text_add(text, ". As of Mesa 26.1, RADV has it only on RDNA2");
}
