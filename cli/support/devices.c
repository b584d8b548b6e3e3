#include "cli/support/devices.h"

#include <stdio.h>
#include <string.h>

#include "cli/support/command.h"
#include "common/counters/driver.h"
#include "common/util/scan.h"

void driver_text(const char *name, const char *info, uint32_t version, char text[DRIVER_TEXT_SIZE])
{
    const char *space = *name ? " " : "";
    if (*info)
        snprintf(text, DRIVER_TEXT_SIZE, "%s%s%s", name, space, info);
    else
        snprintf(text, DRIVER_TEXT_SIZE, "%s%sversion 0x%x", name, space, version);
}

static void describe_driver(const struct devices *devices, struct physical_device *device)
{
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &driver};
    if (devices->loader_version >= VK_API_VERSION_1_2 &&
        device->properties.apiVersion >= VK_API_VERSION_1_2)
        vkGetPhysicalDeviceProperties2(device->handle, &properties);
    driver_text(driver.driverName, driver.driverInfo, device->properties.driverVersion,
                device->driver);
    device->driver_id = device->host_driver_id = driver.driverID;
    if (driver.driverID == VK_DRIVER_ID_MESA_VENUS &&
        device_has_extension(&devices->vk, device->handle, "VK_KHR_maintenance7"))
        device->host_driver_id =
            driver_behind_venus(vkGetPhysicalDeviceProperties2, device->handle);
}

static void describe_device(const struct devices *devices, struct physical_device *device)
{
    vkGetPhysicalDeviceProperties(device->handle, &device->properties);
    describe_driver(devices, device);
    device->features = device_counters_supported(&devices->vk, device->handle);
    device->render_node = device_render_node(&devices->vk, device->handle);
}

static const char *instance_failure_text(VkResult result)
{
    switch (result) {
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return "the Vulkan loader finds no driver";
    case VK_ERROR_LAYER_NOT_PRESENT:
        return "the Vulkan loader cannot load a layer that the environment asks for";
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return "the Vulkan loader is out of memory, or cannot load a layer";
    default:
        return "the Vulkan loader cannot create an instance";
    }
}

const char *devices_init(struct devices *devices,
                         const VkDebugUtilsMessengerCreateInfoEXT *messenger)
{
    devices->instance = VK_NULL_HANDLE;
    devices->count = 0;
    if (vkEnumerateInstanceVersion(&devices->loader_version) != VK_SUCCESS)
        devices->loader_version = VK_API_VERSION_1_0;

    const VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = "vktally",
        .apiVersion = VK_API_VERSION_1_2,
    };
    const VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = messenger,
        .pApplicationInfo = &application,
        .enabledExtensionCount = messenger ? 1 : 0,
        .ppEnabledExtensionNames = (const char *const[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME},
    };
    VkInstance instance;
    VkResult result = vkCreateInstance(&info, NULL, &instance);
    if (result != VK_SUCCESS)
        return instance_failure_text(result);
    devices->instance = instance;
    physical_functions_load(&devices->vk, vkGetInstanceProcAddr, instance, devices->loader_version,
                            false);

    VkPhysicalDevice handles[DEVICES_MAX];
    uint32_t count = DEVICES_MAX;
    if (vkEnumeratePhysicalDevices(instance, &count, handles) < VK_SUCCESS || count == 0)
        return "no Vulkan driver finds a device";
    for (; devices->count < count; devices->count++) {
        devices->items[devices->count].handle = handles[devices->count];
        describe_device(devices, &devices->items[devices->count]);
    }
    return NULL;
}

void devices_finish(struct devices *devices)
{
    if (devices->instance)
        vkDestroyInstance(devices->instance, NULL);
    devices->instance = VK_NULL_HANDLE;
}

const struct physical_device *devices_choose(const struct devices *devices, const char *choice)
{
    const char *rest = choice;
    uint64_t number = 0;
    /* A larger number may be part of a name, as in "RX 6800". */
    bool is_index = scan_uint64(&rest, &number) && !*rest && number < DEVICES_MAX;
    if (is_index && number < devices->count)
        return &devices->items[number];

    char allowed[1024] = "";
    for (uint32_t i = 0; i < devices->count; i++) {
        const char *name = devices->items[i].properties.deviceName;
        if (!is_index && strcasestr(name, choice))
            return &devices->items[i];
        size_t used = strlen(allowed);
        snprintf(allowed + used, sizeof(allowed) - used, "%s%u \"%s\"", i ? ", " : "", i, name);
    }
    command_error("--device: there is no device \"%s\"; allowed: %s", choice, allowed);
    return NULL;
}

bool device_catalog_init(struct device_catalog *offered, const struct devices *devices,
                         const struct physical_device *device)
{
    offered->catalog = NULL;
    if (device_counters_init(&offered->counters, &devices->vk, device->handle, device->features))
        offered->catalog = catalog_create(&offered->counters.description);
    if (!offered->catalog)
        command_error("out of memory");
    return offered->catalog != NULL;
}

void device_catalog_finish(struct device_catalog *offered)
{
    catalog_destroy(offered->catalog);
    device_counters_finish(&offered->counters);
}
