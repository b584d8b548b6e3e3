/* Turning the layer on from a program. SPDX-License-Identifier: MIT */
#ifndef VKTALLY_INSTANCE_H
#define VKTALLY_INSTANCE_H

#include <stdlib.h>

#include "vktally.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Turning the layer on ---- */

#if UINTPTR_MAX > UINT32_MAX
#define VKTALLY_LAYER_NAME "VK_LAYER_VKTALLY_profiler"
#define VKTALLY_COPY_FOLDER_ "/vktally-layer-64"
#else
#define VKTALLY_LAYER_NAME "VK_LAYER_VKTALLY_profiler_32"
#define VKTALLY_COPY_FOLDER_ "/vktally-layer-32"
#endif

/* One of the layer's settings, with its value as text: {"counters", "time,statistics"}. */
typedef struct vktally_setting {
    const char *name, *value;
} vktally_setting;

#if VKTALLY_ON_ && defined(__linux__)

#define VKTALLY_PATH_MAX_ 4096

/* VK_EXT_layer_settings, which Vulkan's headers have only since 1.3.272. */
#define VKTALLY_LAYER_SETTINGS_TYPE_ 1000496000
#define VKTALLY_LAYER_SETTING_STRING_ 7

typedef struct vktally_layer_setting_ {
    const char *layer, *name;
    uint32_t type, count;
    const void *values;
} vktally_layer_setting_;

typedef struct vktally_layer_settings_ {
    uint32_t type;
    const void *next;
    uint32_t count;
    const vktally_layer_setting_ *settings;
} vktally_layer_settings_;

/* The C library's own functions, which its headers hide from a program in strict ISO C. */
ptrdiff_t vktally_readlink_(const char *, char *, size_t) __asm__("readlink");
int vktally_access_(const char *, int) __asm__("access");
int vktally_setenv_(const char *, const char *, int) __asm__("setenv");
int vktally_unsetenv_(const char *) __asm__("unsetenv");

/* Counts the settings of all layers in a pNext chain, and copies them unless `to` is NULL. */
static inline uint32_t vktally_chained_settings_(const void *chain, vktally_layer_setting_ *to)
{
    uint32_t count = 0;
    while (chain) {
        VkBaseInStructure base;
        vktally_layer_settings_ given;
        memcpy(&base, chain, sizeof(base));
        if (base.sType == VKTALLY_LAYER_SETTINGS_TYPE_) {
            memcpy(&given, chain, sizeof(given));
            if (to && given.count)
                memcpy(to + count, given.settings, given.count * sizeof(*to));
            count += given.count;
        }
        chain = base.pNext;
    }
    return count;
}

static inline vktally_layer_setting_ vktally_text_setting_(const vktally_setting *setting)
{
    vktally_layer_setting_ text = {VKTALLY_LAYER_NAME, setting->name, VKTALLY_LAYER_SETTING_STRING_,
                                   1, &setting->value};
    return text;
}

/* Asks first, because the loader reports a missing layer to the program's messenger as an error. */
static inline int vktally_create_if_found_(const VkInstanceCreateInfo *info,
                                           const VkAllocationCallbacks *allocator,
                                           PFN_vkGetInstanceProcAddr get_address,
                                           VkInstance *instance)
{
    PFN_vkEnumerateInstanceExtensionProperties list =
        VKTALLY_CAST_(PFN_vkEnumerateInstanceExtensionProperties,
                      get_address(VKTALLY_NULL_, "vkEnumerateInstanceExtensionProperties"));
    PFN_vkCreateInstance create =
        VKTALLY_CAST_(PFN_vkCreateInstance, get_address(VKTALLY_NULL_, "vkCreateInstance"));
    uint32_t count = 0;
    return list && list(VKTALLY_LAYER_NAME, &count, VKTALLY_NULL_) == VK_SUCCESS &&
           create(info, allocator, instance) == VK_SUCCESS;
}

/*
 * Only the environment can show the loader a folder. It searches XDG_CONFIG_DIRS before the places
 * where layers are installed, whereas a layer in VK_ADD_LAYER_PATH would lose to an installed one.
 */
static inline int vktally_create_with_copy_(const VkInstanceCreateInfo *info,
                                            const VkAllocationCallbacks *allocator,
                                            PFN_vkGetInstanceProcAddr get_address,
                                            VkInstance *instance)
{
    const char *const variable = "XDG_CONFIG_DIRS";
    const char *before = getenv(variable);
    const char *others = before && *before ? before : "/etc/xdg";
    const size_t size = VKTALLY_PATH_MAX_ + sizeof(VKTALLY_COPY_FOLDER_) + strlen(others);
    char *path = VKTALLY_CAST_(char *, malloc(size));
    ptrdiff_t length = path ? vktally_readlink_("/proc/self/exe", path, VKTALLY_PATH_MAX_) : 0;
    int created = 0;
    if (length > 0 && length < VKTALLY_PATH_MAX_) {
        while (length > 0 && path[--length] != '/')
            continue;
        memcpy(path + length, VKTALLY_COPY_FOLDER_, sizeof(VKTALLY_COPY_FOLDER_));
        /* The loader would take the text after a colon for a path from the working directory. */
        if (!strchr(path, ':') && vktally_access_(path, 0) == 0) {
            char *end = path + strlen(path);
            const char *old_value = !before ? VKTALLY_NULL_ : *before ? end + 1 : "";
            *end = ':';
            memcpy(end + 1, others, strlen(others) + 1);
            created = vktally_setenv_(variable, path, 1) == 0 &&
                      vktally_create_if_found_(info, allocator, get_address, instance);
            if (old_value)
                vktally_setenv_(variable, old_value, 1);
            else
                vktally_unsetenv_(variable);
        }
    }
    free(path);
    return created;
}

static inline int vktally_create_with_layer_(const VkInstanceCreateInfo *info,
                                             const VkAllocationCallbacks *allocator,
                                             PFN_vkGetInstanceProcAddr get_address,
                                             const vktally_setting *settings, uint32_t count,
                                             VkInstance *instance)
{
    const vktally_setting no_capture = {"output", "none"};
    const char *variable = getenv("VKTALLY");
    const int user_enabled = variable && strcmp(variable, "1") == 0;
    const uint32_t chained = vktally_chained_settings_(info->pNext, VKTALLY_NULL_);
    const char **layers =
        VKTALLY_CAST_(const char **, calloc(info->enabledLayerCount + 1, sizeof(*layers)));
    vktally_layer_setting_ *all =
        VKTALLY_CAST_(vktally_layer_setting_ *, calloc(count + chained + 1, sizeof(*all)));
    vktally_layer_settings_ head = {VKTALLY_LAYER_SETTINGS_TYPE_, info->pNext, 0, all};
    VkInstanceCreateInfo with = *info;
    int created = 0;
    uint32_t i;
    if (layers && all) {
        /* The first mention of a setting wins. Some layers read only the chain's first struct of
         * settings, so this one repeats the program's. */
        for (i = 0; i < count; i++)
            all[head.count++] = vktally_text_setting_(&settings[i]);
        head.count += vktally_chained_settings_(info->pNext, all + head.count);
        if (!user_enabled)
            all[head.count++] = vktally_text_setting_(&no_capture);
        with.pNext = head.count ? &head : info->pNext;

        layers[0] = VKTALLY_LAYER_NAME;
        with.ppEnabledLayerNames = layers;
        with.enabledLayerCount = 1;
        for (i = 0; i < info->enabledLayerCount; i++) {
            if (strcmp(info->ppEnabledLayerNames[i], VKTALLY_LAYER_NAME) != 0)
                layers[with.enabledLayerCount++] = info->ppEnabledLayerNames[i];
        }
        created =
            (user_enabled && vktally_create_if_found_(&with, allocator, get_address, instance)) ||
            vktally_create_with_copy_(&with, allocator, get_address, instance) ||
            (!user_enabled && vktally_create_if_found_(&with, allocator, get_address, instance));
    }
    free(all);
    free(layers);
    return created;
}

#endif

/*
 * Use it in place of vkCreateInstance. It adds the layer above the program's own layers, and gives
 * it `count` settings; `settings` may be NULL if that is 0. `get_address` is the program's
 * vkGetInstanceProcAddr. If the layer is absent or does not load, or if the variable
 * VKTALLY_DISABLE is set, the result is that of vkCreateInstance with `info` as it is.
 *
 * It prefers a copy of the layer beside the executable to an installed one, and the setting
 * `output` defaults to "none". Neither holds if the user sets VKTALLY=1, as `vktally run` does.
 *
 * If there is such a copy, the call changes a variable and restores it. As with setenv(), no other
 * thread may use the environment meanwhile.
 */
static inline VkResult vktally_instance_create(const VkInstanceCreateInfo *info,
                                               const VkAllocationCallbacks *allocator,
                                               PFN_vkGetInstanceProcAddr get_address,
                                               const vktally_setting *settings, uint32_t count,
                                               VkInstance *instance)
{
    PFN_vkVoidFunction create =
        get_address ? get_address(VKTALLY_NULL_, "vkCreateInstance") : VKTALLY_NULL_;
    if (!create)
        return VK_ERROR_INITIALIZATION_FAILED;
#if VKTALLY_ON_ && defined(__linux__)
    /* The loader ignores this variable for a layer that the program names. */
    if (!getenv("VKTALLY_DISABLE") &&
        vktally_create_with_layer_(info, allocator, get_address, settings, count, instance))
        return VK_SUCCESS;
#else
    (void)settings;
    (void)count;
#endif
    return VKTALLY_CAST_(PFN_vkCreateInstance, create)(info, allocator, instance);
}

#ifdef __cplusplus
}
#endif

#endif
