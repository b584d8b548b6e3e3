/* A program that turns the layer on by itself. The arguments of each scene are its own layers. */
#include <stdlib.h>
#include <unistd.h>

#include <vktally/vktally.h>

#include "tests/apps/kit/kit.h"
#include "tests/shipping/scoped.h"

#define LAYER_SETTINGS ((VkStructureType)1000496000)
#define STRING 7

/* VkLayerSettingEXT and VkLayerSettingsCreateInfoEXT, which the oldest headers lack. */
struct layer_setting {
    const char *layer, *name;
    uint32_t type, count;
    const char *const *values;
};

struct layer_settings {
    VkStructureType type;
    const void *next;
    uint32_t count;
    const struct layer_setting *settings;
};

static struct kit *kit;
static VkPipeline pipeline;
static vktally_device device;

static VKAPI_ATTR VkBool32 VKAPI_CALL print_error(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                  VkDebugUtilsMessageTypeFlagsEXT types,
                                                  const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                  void *user)
{
    (void)severity, (void)types, (void)user;
    printf("error: %s\n", data->pMessage);
    return VK_FALSE;
}

static VkResult create_instance(PFN_vkGetInstanceProcAddr get_address, const void *chain,
                                const vktally_setting *settings, uint32_t count,
                                VkInstance *instance)
{
    const char *layers[] = {kit_argument(0, NULL), kit_argument(1, NULL)};
    const VkDebugUtilsMessengerCreateInfoEXT messenger = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .pNext = chain,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = print_error,
    };
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = &messenger,
        .pApplicationInfo = &application,
        .enabledLayerCount = layers[0] ? 1 + !!layers[1] : 0,
        .ppEnabledLayerNames = layers,
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = KIT_NAMES(VK_EXT_DEBUG_UTILS_EXTENSION_NAME),
    };
    return vktally_instance_create(&info, NULL, get_address, settings, count, instance);
}

static void open_device(const void *chain, const vktally_setting *settings, uint32_t count)
{
    struct kit first = {0};
    KIT_CHECK(create_instance(vkGetInstanceProcAddr, chain, settings, count, &first.instance));
    KIT_EXPECT(vkEnumeratePhysicalDevices(first.instance, &(uint32_t){1}, &first.physical) >= 0);
    vkGetPhysicalDeviceProperties(first.physical, &first.properties);
    kit = kit_create_beside(&first, NULL);
    kit->owns_instance = true;
    pipeline = kit_compute_pipeline(kit, NULL);
    vktally_device_open(kit->device, vkGetDeviceProcAddr, &device);
}

static void dispatch(VkCommandBuffer commands, uint32_t groups)
{
    kit_dispatch(commands, pipeline, groups);
}

static void print_layer_library(void)
{
    char line[8192];
    FILE *maps = fopen("/proc/self/maps", "r");
    KIT_EXPECT(maps);
    while (fgets(line, sizeof(line), maps)) {
        if (strstr(line, " r-xp ") && strstr(line, "/libVkLayer_vktally.so"))
            printf("library: %s", strchr(line, '/'));
    }
    fclose(maps);
}

static void print_sample(vktally_session session, uint32_t id, const char *name)
{
    uint32_t counter;
    uint64_t value;
    vktally_counter_find(device, name, &counter);
    vktally_status status = vktally_sample_uint64(session, id, 0, counter, &value);
    printf("sample %u: %s %llu, %s\n", id, name, (unsigned long long)value,
           vktally_status_text(status));
}

static void measure(const char *counter, void (*record)(vktally_session, VkCommandBuffer),
                    uint32_t samples)
{
    vktally_session session;
    vktally_session_create(device, &session);
    vktally_session_enable(session, counter);
    vktally_session_begin(session);
    VkCommandBuffer commands = kit_primary(kit, 0);
    vktally_session_attach(session, commands, 0);
    record(session, commands);
    kit_end_and_run(kit, commands);
    vktally_session_end(session);
    vktally_session_wait(session, VKTALLY_FOREVER);
    for (uint32_t id = 1; id <= samples; id++)
        print_sample(session, id, counter);
}

static void record_five_groups(vktally_session session, VkCommandBuffer commands)
{
    vktally_sample_begin(session, commands, 1);
    dispatch(commands, 5);
    vktally_sample_end(session, commands, 1);
}

/* Measures a counter that exists only through its setting, and prints what a child inherits. */
static void plain(void)
{
    open_device(NULL, &(vktally_setting){"define", "tripled=3*cs_invocations"}, 1);
    measure("tripled", record_five_groups, 1);
    print_layer_library();
    for (char **entry = environ; *entry; entry++)
        printf("variable: %s\n", *entry);
    kit_destroy(kit);
}

static void no_output(void)
{
    open_device(NULL, &(vktally_setting){"output", "none"}, 1);
    measure("cs_invocations", record_five_groups, 1);
    kit_destroy(kit);
}

/* Has settings in its own chain too: for the layer, and for validation. */
static void chained(void)
{
    const struct layer_setting settings[] = {
        {VKTALLY_LAYER_NAME, "output", STRING, 1, KIT_NAMES("own.tally")},
        {VKTALLY_LAYER_NAME, "define", STRING, 1, KIT_NAMES("tripled=4*cs_invocations")},
        {"VK_LAYER_KHRONOS_validation", "log_filename", STRING, 1, KIT_NAMES("validation.log")},
    };
    const struct layer_settings second = {LAYER_SETTINGS, NULL, 2, settings + 1};
    const struct layer_settings first = {LAYER_SETTINGS, &second, 1, settings};
    open_device(&first, &(vktally_setting){"define", "tripled=3*cs_invocations"}, 1);
    measure("tripled", record_five_groups, 1);
    kit_destroy(kit);
}

static VKAPI_ATTR VkResult VKAPI_CALL print_and_refuse(const VkInstanceCreateInfo *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkInstance *instance)
{
    (void)allocator, (void)instance;
    printf("layers");
    for (uint32_t i = 0; i < info->enabledLayerCount; i++)
        printf(" %s", info->ppEnabledLayerNames[i]);
    for (const VkBaseInStructure *next = info->pNext; next; next = next->pNext) {
        const struct layer_settings *given = (const struct layer_settings *)next;
        printf(next->sType == LAYER_SETTINGS ? "; settings" : "; messenger");
        for (uint32_t i = 0; next->sType == LAYER_SETTINGS && i < given->count; i++)
            printf(" %s=%s", given->settings[i].name, given->settings[i].values[0]);
    }
    printf("\n");
    return VK_ERROR_INCOMPATIBLE_DRIVER;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_refusing(VkInstance instance, const char *name)
{
    return strcmp(name, "vkCreateInstance") == 0 ? (PFN_vkVoidFunction)print_and_refuse
                                                 : vkGetInstanceProcAddr(instance, name);
}

/* Prints what each vkCreateInstance is given, when all of them fail. */
static void refused(void)
{
    const struct layer_setting other = {"VK_LAYER_OTHER_tool", "mode", STRING, 1, KIT_NAMES("on")};
    const struct layer_settings chain = {LAYER_SETTINGS, NULL, 1, &other};
    VkInstance instance;
    KIT_EXPECT(create_instance(get_refusing, &chain, &(vktally_setting){"detail", "draw"}, 1,
                               &instance) == VK_ERROR_INCOMPATIBLE_DRIVER);
    KIT_EXPECT(create_instance(NULL, NULL, NULL, 0, &instance) == VK_ERROR_INITIALIZATION_FAILED);
}

static void record_samples(vktally_session session, VkCommandBuffer commands)
{
    record_scoped_samples(session, commands, dispatch);
}

static void scoped(void)
{
    open_device(NULL, NULL, 0);
    measure("cs_invocations", record_samples, 2);

    vktally_collector collector;
    vktally_collector_create(device, 8, NULL, &collector);
    vktally_collector_enable(collector, "cs_invocations");
    VkCommandBuffer commands = kit_primary(kit, 0);
    vktally_frame_begin(collector, NULL);
    vktally_pass_begin(collector, commands);
    record_scoped_tags(collector, commands, dispatch);
    vktally_pass_end(collector, commands);
    vktally_frame_end(collector);
    kit_end_and_run(kit, commands);
    while (vktally_frame_latest(collector, NULL) == VKTALLY_NOT_READY)
        usleep(1000);
    vktally_tags_print(collector, stdout, NULL, NULL);
    kit_destroy(kit);
}

static void snapshots(void)
{
    open_device(NULL, NULL, 0);
    vktally_sampling_start(device);
    VkCommandBuffer commands = kit_primary(kit, 0);
    for (uint32_t groups = 2; groups <= 3; groups++) {
        kit_begin_label(kit, commands, groups == 2 ? "two" : "three");
        dispatch(commands, groups);
        kit_end_label(kit, commands);
    }
    kit_end_and_run(kit, commands);
    print_scoped_snapshots(device);
    kit_destroy(kit);
}

int main(int argc, char **argv)
{
    const struct kit_scene scenes[] = {
        {"plain", plain},
        {"chained", chained},
        {"refused", refused},
        {"scoped", scoped},
        {"snapshots", snapshots},
        {"no-output", no_output},
        {0},
    };
    return kit_main(argc, argv, (const struct kit_scene *const[]){scenes, NULL});
}
