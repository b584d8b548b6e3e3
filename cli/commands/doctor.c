/*
 * `vktally doctor` checks the settings, the layer's installation and each device. It does not guess
 * from manifests. It creates an instance as a program under `vktally run` would, and reads the
 * loader's log to learn which layers were inserted.
 */
#include <stdlib.h>

#include "cli/support/command.h"
#include "cli/support/devices.h"
#include "cli/support/hidden_counters.h"
#include "cli/support/layer_path.h"
#include "cli/support/table.h"
#include "cli/support/text.h"
#include "common/counters/driver.h"
#include "common/counters/selection.h"
#include "common/os/gpu_clocks.h"
#include "common/os/os.h"
#include "common/os/path.h"
#include "common/settings/settings_reader.h"

#define LIBRARY_NAME "libVkLayer_vktally.so"
/* The column at which the text of each line begins, after its label. */
#define INDENT 14

typedef ARRAY(char *) lines;

/* What the checks found. It is global because the settings reader's callback takes no context. */
static struct {
    lines chain; /* the layers that the loader inserted, from the driver up */
    lines loader_errors;
    lines problems;
} found;

static void add_line(lines *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], text) == 0)
            return;
    }
    char *copy = memory_copy_text(text);
    if (!copy || !array_push(list, copy)) {
        log_warn("%s", text);
        memory_free(copy);
    }
}

static void finish_lines(lines *list)
{
    for (size_t i = 0; i < list->count; i++)
        memory_free(list->items[i]);
    array_finish(list);
}

static void add_problem(const char *text)
{
    add_line(&found.problems, text);
}

/*
 * The loader has no call that lists the chain of layers, so this reads its log, which has a line
 * of the form: Insert instance layer "NAME" (LIBRARY)
 */
static VKAPI_ATTR VkBool32 VKAPI_CALL on_loader_message(
    VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
    const VkDebugUtilsMessengerCallbackDataEXT *data, void *context)
{
    (void)types;
    (void)context;
    char name[VK_MAX_EXTENSION_NAME_SIZE];
    if (sscanf(data->pMessage, "Insert instance layer%*[ \"]%255[^ \"]", name) == 1)
        add_line(&found.chain, name);
    else if (severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT ||
             (severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT &&
              strcasestr(data->pMessage, "vktally")))
        add_line(&found.loader_errors, data->pMessage);
    return VK_FALSE;
}

static bool loader_lists_layer(void)
{
    uint32_t count = 0;
    if (vkEnumerateInstanceLayerProperties(&count, NULL) != VK_SUCCESS)
        return false;
    VkLayerProperties *layers = memory_alloc(count, sizeof(*layers));
    if (!layers || vkEnumerateInstanceLayerProperties(&count, layers) < VK_SUCCESS)
        count = 0;
    bool listed = false;
    for (uint32_t i = 0; i < count; i++)
        listed |= strstr(layers[i].layerName, SETTINGS_LAYER_NAME) != NULL;
    memory_free(layers);
    return listed;
}

static void print_settings(struct page *page)
{
    static struct settings settings;
    struct settings_reader reader = {.settings = &settings, .print_error = add_problem};
    char file[PATH_MAX];
    settings_init(&settings);
    settings_reader_read_all(&reader, NULL, 0, file);
    struct counter_error error;
    if (!selection_check(settings.counters, settings.define, &error))
        add_problem(error.message);

    struct text text = {0};
    static struct settings defaults;
    settings_init(&defaults);
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        char value[SETTING_VALUE_MAX + 1];
        char initial[SETTING_VALUE_MAX + 1];
        settings_format(&settings, id, value);
        settings_format(&defaults, id, initial);
        if (strcmp(value, initial) != 0)
            text_format(&text, "%s%s=%s", text.length ? ", " : "", settings_table[id].name, value);
    }
    page_paragraph(page, STYLE_PLAIN, "  settings", INDENT, "%s%s%s",
                   text.length ? text_string(&text) : "the defaults", *file ? "; read " : "", file);
    text_finish(&text);
}

static void print_chain(struct page *page)
{
    struct text text = {0};
    text_add(&text, "program");
    for (size_t i = found.chain.count; i > 0; i--)
        text_format(&text, " > %s", found.chain.items[i - 1]);
    page_paragraph(page, STYLE_PLAIN, "  order", INDENT, "%s > driver", text_string(&text));
    text_finish(&text);
}

static void explain_not_loaded(void)
{
    if (getenv("VKTALLY_DISABLE"))
        add_problem("VKTALLY_DISABLE is set, and any value of it disables the layer");
    else if (getenv("VK_LOADER_LAYERS_DISABLE"))
        add_problem("the layer is not loaded, and VK_LOADER_LAYERS_DISABLE is set");
    else
        add_problem("the loader does not load the layer; set VK_LOADER_DEBUG=layer to see where it "
                    "searches");
}

/* Also creates the Vulkan instance, because that is when the loader reports its layers. */
static void print_layer(struct page *page, struct devices *devices)
{
    page_heading(page, "Layer");
    print_settings(page);
    bool installed = loader_lists_layer();
    char folder[PATH_MAX];
    if (layer_path_enable(folder))
        page_paragraph(page, STYLE_PLAIN, "  manifest", INDENT, "in %s", folder);
    else
        add_problem("`vktally run` cannot find the layer that belongs to this tool");
    page_paragraph(page, installed ? STYLE_PLAIN : STYLE_WARNING, "  VKTALLY=1", INDENT, "%s",
                   installed ? "is enough: the loader finds the layer by itself"
                             : "is not enough: the layer is not in the loader's search path; use "
                               "`vktally run`, or install to /usr/local or ~/.local");

    const VkDebugUtilsMessengerCreateInfoEXT messenger = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
        .pfnUserCallback = on_loader_message,
    };
    /* Wrong settings are already listed as problems, so the layer need not warn about them. */
    os_environment_set(settings_table[SETTING_LOG].variable, "quiet");
    const char *failure = devices_init(devices, &messenger);
    if (failure)
        add_problem(failure);
    uint32_t version = devices->loader_version;
    page_paragraph(page, STYLE_PLAIN, "  loader", INDENT, "%u.%u.%u", VK_API_VERSION_MAJOR(version),
                   VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version));
    if (!devices->instance)
        return;

    char library[PATH_MAX];
    bool loaded = os_loaded_library_path(LIBRARY_NAME, library);
    page_paragraph(page, loaded ? STYLE_PLAIN : STYLE_BAD, "  loaded", INDENT, "%s%s",
                   loaded ? "yes, " : "no", loaded ? library : "");
    if (!loaded)
        explain_not_loaded();
    /* If the layer is loaded but the chain is empty, this loader's log has another format. */
    if (found.chain.count > 0 || !loaded)
        print_chain(page);
}

static void print_line(struct page *page, const char *label, bool good, const char *text)
{
    page_paragraph(page, good ? STYLE_PLAIN : STYLE_WARNING, label, INDENT, "%s", text);
}

static void print_time(struct page *page, const struct devices *devices,
                       const struct physical_device *device, const struct catalog *catalog)
{
    if (!device_has_timestamp_period(&device->properties)) {
        print_line(page, "  time", false,
                   "no: the driver's timestampPeriod is not a positive, finite number");
        return;
    }
    if (!counter_is_offered(catalog_at(catalog, COUNTER_GPU_TIME_NS))) {
        print_line(page, "  time", false, "no: no queue family has timestamps");
        return;
    }
    bool calibrated =
        device_has_extension(&devices->vk, device->handle, "VK_EXT_calibrated_timestamps") ||
        device_has_extension(&devices->vk, device->handle, "VK_KHR_calibrated_timestamps");
    page_paragraph(page, STYLE_PLAIN, "  time", INDENT, "yes, in ticks of %g ns; %s%s",
                   device->properties.limits.timestampPeriod,
                   calibrated ? "calibrated against the CPU's clock"
                              : "not calibrated, so start times are approximate",
                   driver_renders_in_tiles(device->host_driver_id)
                       ? "; none inside render passes, because the GPU renders in tiles"
                       : "");
}

static void print_counts(struct page *page, const struct counter_features *features)
{
    const char *statistics = "no: the device lacks pipelineStatisticsQuery";
    if (features->statistics)
        statistics = features->mesh_queries ? "yes, with task and mesh invocations"
                                            : "yes, without task and mesh invocations";
    print_line(page, "  statistics", features->statistics, statistics);
    print_line(page, "  occlusion", features->precise_occlusion,
               features->precise_occlusion ? "yes" : "no: the device lacks occlusionQueryPrecise");
    print_line(page, "  shader", features->shaders,
               features->shaders ? "yes, with --counters shader"
                                 : "no: the device lacks buffer addresses, 64-bit atomics, or "
                                   "stores in vertex and fragment shaders");
}

static void print_hardware(struct page *page, const struct physical_device *device,
                           const struct catalog *catalog)
{
    if (!device->features.hardware) {
        struct text text = {0};
        text_add(&text, "no: ");
        hidden_counters_explain(&text, device);
        print_line(page, "  hardware", false, text_string(&text));
        text_finish(&text);
        return;
    }
    uint32_t listed = 0;
    uint32_t offered = 0;
    for (uint32_t index = 0; index < catalog_count(catalog); index++) {
        const struct counter *counter = catalog_at(catalog, index);
        if (counter->definition.group == GROUP_HARDWARE) {
            listed++;
            offered += counter_is_offered(counter);
        }
    }
    char line[160];
    int length = snprintf(line, sizeof(line), "%u counters", offered);
    if (offered < listed)
        snprintf(line + length, sizeof(line) - length,
                 "; %u more need a whole command buffer or several runs, and cannot be sampled",
                 listed - offered);
    print_line(page, "  hardware", offered > 0, line);
}

static void print_clocks(struct page *page, const struct physical_device *device)
{
    struct gpu_clocks clocks;
    struct gpu_clock_state state;
    gpu_clocks_init(&clocks, device->render_node);
    enum gpu_clocks_status status = gpu_clocks_query(&clocks, &state);
    if (status != GPU_CLOCKS_OK) {
        print_line(page, "  clock modes", false, gpu_clocks_status_text(status));
        return;
    }
    struct text text = {0};
    text_format(&text, "yes; now %s", gpu_clock_mode_names[state.mode]);
    if (state.engine_mhz)
        text_format(&text, ", engine %u MHz", state.engine_mhz);
    if (state.memory_mhz)
        text_format(&text, ", memory %u MHz", state.memory_mhz);
    print_line(page, "  clock modes", true, text_string(&text));
    text_finish(&text);
}

static const char *family_kind(VkQueueFlags flags)
{
    if (flags & VK_QUEUE_GRAPHICS_BIT)
        return "graphics";
    if (flags & VK_QUEUE_COMPUTE_BIT)
        return "compute";
    const VkQueueFlags copying =
        VK_QUEUE_TRANSFER_BIT | VK_QUEUE_SPARSE_BINDING_BIT | VK_QUEUE_PROTECTED_BIT;
    return (flags & VK_QUEUE_TRANSFER_BIT) && !(flags & ~copying) ? "transfer" : "special-purpose";
}

static void print_families(struct page *page, const struct physical_device *device)
{
    VkQueueFamilyProperties families[CATALOG_FAMILIES_MAX];
    uint32_t count = CATALOG_FAMILIES_MAX;
    vkGetPhysicalDeviceQueueFamilyProperties(device->handle, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        char label[32];
        char timestamps[32] = "no";
        snprintf(label, sizeof(label), "  family %u", i);
        if (families[i].timestampValidBits && device_has_timestamp_period(&device->properties))
            snprintf(timestamps, sizeof(timestamps), "%u-bit", families[i].timestampValidBits);
        page_paragraph(page, STYLE_PLAIN, label, INDENT, "%u %s %s, %s timestamps",
                       families[i].queueCount, family_kind(families[i].queueFlags),
                       families[i].queueCount == 1 ? "queue" : "queues", timestamps);
    }
}

/* Prints what one device supports. Returns false after printing an error. */
static bool print_device(struct page *page, const struct devices *devices, uint32_t index)
{
    const struct physical_device *device = &devices->items[index];
    char heading[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE + 32];
    snprintf(heading, sizeof(heading), "Device %u: %s", index, device->properties.deviceName);
    page_heading(page, heading);
    uint32_t version = device->properties.apiVersion;
    page_paragraph(page, STYLE_PLAIN, "  driver", INDENT, "%s; Vulkan %u.%u.%u", device->driver,
                   VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                   VK_API_VERSION_PATCH(version));

    struct device_catalog offered;
    bool described = device_catalog_init(&offered, devices, device);
    if (described) {
        print_time(page, devices, device, offered.catalog);
        print_counts(page, &device->features);
        print_hardware(page, device, offered.catalog);
        print_clocks(page, device);
        print_families(page, device);
    }
    device_catalog_finish(&offered);
    return described;
}

static int doctor(const struct arguments *arguments)
{
    (void)arguments;
    static struct devices devices;
    struct page page = page_open(stdout);
    page_paragraph(&page, STYLE_BOLD, "vktally", 8, "%s", VKTALLY_VERSION);
    print_layer(&page, &devices);
    bool complete = true;
    for (uint32_t i = 0; complete && i < devices.count; i++)
        complete = print_device(&page, &devices, i);
    devices_finish(&devices);

    bool healthy = found.problems.count == 0;
    page_heading(&page, healthy ? "No problem found" : "Problems");
    for (size_t i = 0; i < found.problems.count; i++)
        page_paragraph(&page, STYLE_BAD, "  -", 4, "%s", found.problems.items[i]);
    for (size_t i = 0; !healthy && i < found.loader_errors.count; i++)
        page_paragraph(&page, STYLE_DIM, "  -", 4, "the loader says: %s",
                       found.loader_errors.items[i]);
    finish_lines(&found.chain);
    finish_lines(&found.loader_errors);
    finish_lines(&found.problems);
    if (!complete)
        return STATUS_ERROR;
    if (page.failed)
        return command_error("out of memory");
    return healthy ? STATUS_DONE : STATUS_GATE_FAILED;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Check the layer, the settings and the devices",
    .operands = "",
    .description = "Checks whether the Vulkan loader finds and loads the layer, where it sits "
                   "among the other layers, and what each device can measure. Run it in the "
                   "same environment as your program. The exit status is 1 if it finds a problem.",
    .run = doctor,
};
