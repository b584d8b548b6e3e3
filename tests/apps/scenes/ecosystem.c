/* The extensions by which programs talk to layers. */
#include "tests/apps/scenes/scenes.h"

#include <stdio.h>
#include <string.h>

#define LAYER "VK_LAYER_VKTALLY_profiler"
#define TOOLS_MAX 8

static void print_tools(const struct kit *kit, const char *command)
{
    PFN_vkGetPhysicalDeviceToolProperties get =
        (PFN_vkGetPhysicalDeviceToolProperties)vkGetInstanceProcAddr(kit->instance, command);
    KIT_EXPECT(get);
    uint32_t total = 0;
    KIT_CHECK(get(kit->physical, &total, NULL));
    KIT_EXPECT(total > 0 && total < TOOLS_MAX);

    VkPhysicalDeviceToolProperties tools[TOOLS_MAX];
    for (int i = 0; i < TOOLS_MAX; i++)
        tools[i] = (VkPhysicalDeviceToolProperties){
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES};
    uint32_t count = total - 1;
    VkResult short_result = get(kit->physical, &count, tools);
    KIT_EXPECT(count == total - 1 && !tools[count].name[0]);
    printf("%s|too few|%s\n", command, short_result == VK_INCOMPLETE ? "incomplete" : "complete");

    count = TOOLS_MAX;
    KIT_CHECK(get(kit->physical, &count, tools));
    KIT_EXPECT(count == total);
    for (uint32_t i = 0; i < count; i++) {
        KIT_EXPECT(tools[i].sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES &&
                   !tools[i].pNext);
        printf("%s|%s|%s|%u\n", command, tools[i].layer, tools[i].name, tools[i].purposes);
    }
}

/* Prints the tools under both names of the command, and enables the extension. */
static void tools(void)
{
    struct kit *kit = kit_create_instance(NULL);
    KIT_EXPECT(kit_has_extension(kit, VK_EXT_TOOLING_INFO_EXTENSION_NAME));
    print_tools(kit, "vkGetPhysicalDeviceToolProperties");
    print_tools(kit, "vkGetPhysicalDeviceToolPropertiesEXT");
    kit_create_device(kit, &(struct kit_options){.extensions = KIT_NAMES("VK_EXT_tooling_info")});
    scene_run_plain_frame(kit);
    kit_destroy(kit);
}

/* Three plain frames. The program asks for `draw` detail, two counters and the frames 1 and 2. It
 * then contradicts itself, and has settings for another layer. */
static void layer_settings(void)
{
#ifdef VK_EXT_layer_settings
    char detail[] = "draw";
    const VkLayerSettingTypeEXT text = VK_LAYER_SETTING_TYPE_STRING_EXT;
    const VkLayerSettingEXT first[] = {
        {"VK_LAYER_OTHER_tool", "detail", text, 1, KIT_NAMES("submit")},
        {LAYER, "detail", text, 1, KIT_NAMES(detail)},
        {LAYER, "paused", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &(VkBool32){VK_FALSE}},
        {LAYER, "draw_share", VK_LAYER_SETTING_TYPE_FLOAT32_EXT, 1, &(float){1}},
    };
    const VkLayerSettingEXT second[] = {
        {LAYER, "detail", text, 1, KIT_NAMES("pass")},
        {LAYER, "counters", text, 2, KIT_NAMES("ia_vertices", "samples_passed")},
        {LAYER, "frames", text, 1, KIT_NAMES("1-2")},
    };
    const VkStructureType type = VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT;
    VkLayerSettingsCreateInfoEXT tail = {type, NULL, KIT_COUNT(second), second};
    VkLayerSettingsCreateInfoEXT head = {type, &tail, KIT_COUNT(first), first};
    uint32_t loader;
    KIT_CHECK(vkEnumerateInstanceVersion(&loader));
    struct kit *kit = kit_create_instance(&(struct kit_options){
        /* Loaders before 1.3.272 refuse the extension's name, but pass its structs on. */
        .instance_extensions =
            loader >= VK_MAKE_API_VERSION(0, 1, 3, 272) ? KIT_NAMES("VK_EXT_layer_settings") : NULL,
        .instance_next = &head,
    });
    memset(detail, 'x', strlen(detail));
    kit_create_device(kit, NULL);
    for (int frame = 0; frame < 3; frame++)
        scene_run_plain_frame(kit);
    kit_destroy(kit);
#else
    kit_skip_headers();
#endif
}

/* [LAYER...]: the plain frame, in a program that names these layers itself. */
static void plain(void)
{
    const char *layers[] = {kit_argument(0, NULL), kit_argument(1, NULL), NULL};
    struct kit *kit = kit_create(&(struct kit_options){.layers = layers});
    scene_run_plain_frame(kit);
    kit_destroy(kit);
}

const struct kit_scene ecosystem_scenes[] = {
    {"tools", tools},
    {"layer_settings", layer_settings},
    {"plain", plain},
    {0},
};
