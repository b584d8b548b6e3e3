/*
 * The Vulkan headers, plus the few newer definitions that the layer must understand even when it is
 * built with headers 1.3.239. Programs use them whichever headers the layer was built with. What
 * the layer only copies or passes on is in layer/newer_vulkan.txt.
 */
#pragma once

#include <vulkan/vulkan_core.h>

#include <vulkan/vk_layer.h>

/*
 * A handle as a number. Non-dispatchable handles are pointers or integers, depending on the
 * platform.
 */
#define HANDLE_KEY(handle) ((uint64_t)(handle))
#define POINTER_KEY(pointer) ((uint64_t)(uintptr_t)(pointer))

/* VK_RENDERING_CONTENTS_INLINE_BIT_KHR: the contents may be both inline and in secondaries. */
#define RENDERING_CONTENTS_INLINE 0x10U
/* VK_QCOM_tile_shading: the struct that a secondary inherits, and its flag for per-tile work. */
#define STRUCTURE_TYPE_TILE_SHADING ((VkStructureType)1000309002)
#define TILE_SHADING_PER_TILE 0x2U
/* VK_KHR_pipeline_binary: VkPipelineBinaryInfoKHR, which begins with the number of binaries. */
#define STRUCTURE_TYPE_PIPELINE_BINARY_INFO ((VkStructureType)1000483002)
#define PIPELINE_CREATE_2_CAPTURE_DATA UINT64_C(0x80000000)
/* VK_KHR_maintenance5: VkPipelineCreateFlags2CreateInfo, which is a `struct chained_uint64`. */
#define STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2 ((VkStructureType)1000470005)
/* The same extension: VkBufferUsageFlags2CreateInfo, which is a `struct chained_uint64` too. */
#define STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2 ((VkStructureType)1000470006)
/* VK_EXT_attachment_feedback_loop_dynamic_state */
#define DYNAMIC_STATE_ATTACHMENT_FEEDBACK_LOOP ((VkDynamicState)1000524000)
/* VK_EXT_shader_object */
#define SHADER_CODE_TYPE_SPIRV 1
#define SHADER_CREATE_LINK_STAGE 0x1U

/* Any struct whose first member after pNext is a count, a VkBool32 or a VkFlags. */
struct chained_uint32 {
    VkStructureType sType;
    void *pNext;
    uint32_t value;
};

struct chained_uint64 {
    VkStructureType sType;
    void *pNext;
    uint64_t value;
};

#ifndef VK_KHR_map_memory2
typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkMemoryMapFlags flags;
    VkDeviceMemory memory;
    VkDeviceSize offset, size;
} VkMemoryMapInfoKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    VkDeviceMemory memory;
} VkMemoryUnmapInfoKHR;

typedef VkResult(VKAPI_PTR *PFN_vkMapMemory2KHR)(VkDevice, const VkMemoryMapInfoKHR *, void **);
typedef VkResult(VKAPI_PTR *PFN_vkUnmapMemory2KHR)(VkDevice, const VkMemoryUnmapInfoKHR *);
#endif

#ifndef VK_VERSION_1_4
typedef PFN_vkMapMemory2KHR PFN_vkMapMemory2;
typedef PFN_vkUnmapMemory2KHR PFN_vkUnmapMemory2;
#define VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO ((VkStructureType)1000232001)
#define VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO ((VkStructureType)1000232002)
typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t colorAttachmentCount;
    const uint32_t *pColorAttachmentLocations;
} VkRenderingAttachmentLocationInfo;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t colorAttachmentCount;
    const uint32_t *pColorAttachmentInputIndices;
    const uint32_t *pDepthInputAttachmentIndex, *pStencilInputAttachmentIndex;
} VkRenderingInputAttachmentIndexInfo;
#endif

#ifndef VK_EXT_nested_command_buffer
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_NESTED_COMMAND_BUFFER_FEATURES_EXT \
    ((VkStructureType)1000451000)
#endif

#ifndef VK_EXT_frame_boundary
#define VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME "VK_EXT_frame_boundary"
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT ((VkStructureType)1000375000)
#define VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT ((VkStructureType)1000375001)
#define VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT 0x1U
#endif

#ifndef VK_EXT_layer_settings
#define VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT ((VkStructureType)1000496000)
typedef enum {
    VK_LAYER_SETTING_TYPE_BOOL32_EXT,
    VK_LAYER_SETTING_TYPE_INT32_EXT,
    VK_LAYER_SETTING_TYPE_INT64_EXT,
    VK_LAYER_SETTING_TYPE_UINT32_EXT,
    VK_LAYER_SETTING_TYPE_UINT64_EXT,
    VK_LAYER_SETTING_TYPE_FLOAT32_EXT,
    VK_LAYER_SETTING_TYPE_FLOAT64_EXT,
    VK_LAYER_SETTING_TYPE_STRING_EXT,
} VkLayerSettingTypeEXT;

typedef struct {
    const char *pLayerName;
    const char *pSettingName;
    VkLayerSettingTypeEXT type;
    uint32_t valueCount;
    const void *pValues;
} VkLayerSettingEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t settingCount;
    const VkLayerSettingEXT *pSettings;
} VkLayerSettingsCreateInfoEXT;
#endif

#ifndef VK_KHR_present_wait2
typedef struct VkPresentWait2InfoKHR VkPresentWait2InfoKHR;
typedef VkResult(VKAPI_PTR *PFN_vkWaitForPresent2KHR)(VkDevice, VkSwapchainKHR,
                                                      const VkPresentWait2InfoKHR *);
#endif

#ifndef VK_EXT_host_image_copy
/* VkMemoryToImageCopyEXT and VkImageToMemoryCopyEXT */
struct host_copy_region {
    VkStructureType sType;
    const void *pNext;
    const void *pHostPointer;
    uint32_t memoryRowLength, memoryImageHeight;
    VkImageSubresourceLayers imageSubresource;
    VkOffset3D imageOffset;
    VkExtent3D imageExtent;
};

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    union {
        VkImage srcImage, dstImage;
    };
    VkImageLayout imageLayout;
    uint32_t regionCount;
    const struct host_copy_region *pRegions;
} VkCopyMemoryToImageInfoEXT, VkCopyImageToMemoryInfoEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    VkImage srcImage;
    VkImageLayout srcImageLayout;
    VkImage dstImage;
    VkImageLayout dstImageLayout;
    uint32_t regionCount;
    const VkImageCopy2 *pRegions;
} VkCopyImageToImageInfoEXT;

typedef VkResult(VKAPI_PTR *PFN_vkCopyMemoryToImageEXT)(VkDevice,
                                                        const VkCopyMemoryToImageInfoEXT *);
typedef VkResult(VKAPI_PTR *PFN_vkCopyImageToMemoryEXT)(VkDevice,
                                                        const VkCopyImageToMemoryInfoEXT *);
typedef VkResult(VKAPI_PTR *PFN_vkCopyImageToImageEXT)(VkDevice, const VkCopyImageToImageInfoEXT *);
#endif

#ifndef VK_VERSION_1_4
typedef PFN_vkCopyMemoryToImageEXT PFN_vkCopyMemoryToImage;
typedef PFN_vkCopyImageToMemoryEXT PFN_vkCopyImageToMemory;
typedef PFN_vkCopyImageToImageEXT PFN_vkCopyImageToImage;
#endif

#ifndef VK_EXT_shader_object
#define VK_OBJECT_TYPE_SHADER_EXT ((VkObjectType)1000482000)
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkShaderEXT)

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    VkShaderStageFlagBits stage;
    VkShaderStageFlags nextStage;
    uint32_t codeType;
    size_t codeSize;
    const void *pCode;
    const char *pName;
    uint32_t setLayoutCount;
    const VkDescriptorSetLayout *pSetLayouts;
    uint32_t pushConstantRangeCount;
    const VkPushConstantRange *pPushConstantRanges;
    const VkSpecializationInfo *pSpecializationInfo;
} VkShaderCreateInfoEXT;

typedef VkResult(VKAPI_PTR *PFN_vkCreateShadersEXT)(VkDevice, uint32_t,
                                                    const VkShaderCreateInfoEXT *,
                                                    const VkAllocationCallbacks *, VkShaderEXT *);
typedef void(VKAPI_PTR *PFN_vkDestroyShaderEXT)(VkDevice, VkShaderEXT,
                                                const VkAllocationCallbacks *);
typedef void(VKAPI_PTR *PFN_vkCmdBindShadersEXT)(VkCommandBuffer, uint32_t,
                                                 const VkShaderStageFlagBits *,
                                                 const VkShaderEXT *);
#endif
