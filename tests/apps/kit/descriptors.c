#include "tests/apps/kit/kit.h"

#define DESCRIPTORS_MAX 8

static VkDescriptorSetLayout
create_set_layout(struct kit *kit, const struct kit_descriptor *descriptors, uint32_t count)
{
    VkDescriptorSetLayoutBinding bindings[DESCRIPTORS_MAX];
    for (uint32_t i = 0; i < count; i++)
        bindings[i] =
            (VkDescriptorSetLayoutBinding){i, descriptors[i].type, 1, descriptors[i].stages, NULL};
    VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count,
        .pBindings = bindings,
    };
    VkDescriptorSetLayout layout;
    KIT_CHECK(vkCreateDescriptorSetLayout(kit->device, &info, NULL, &layout));
    kit_own(kit, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, (uint64_t)layout);
    return layout;
}

static VkDescriptorPool create_pool(struct kit *kit, const struct kit_descriptor *descriptors,
                                    uint32_t count)
{
    VkDescriptorPoolSize sizes[DESCRIPTORS_MAX];
    for (uint32_t i = 0; i < count; i++)
        sizes[i] = (VkDescriptorPoolSize){descriptors[i].type, 1};
    VkDescriptorPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = count,
        .pPoolSizes = sizes,
    };
    VkDescriptorPool pool;
    KIT_CHECK(vkCreateDescriptorPool(kit->device, &info, NULL, &pool));
    kit_own(kit, VK_OBJECT_TYPE_DESCRIPTOR_POOL, (uint64_t)pool);
    return pool;
}

static void write_set(struct kit *kit, VkDescriptorSet set,
                      const struct kit_descriptor *descriptors, uint32_t count)
{
    VkSamplerCreateInfo sampler_info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
    VkSampler sampler;
    KIT_CHECK(vkCreateSampler(kit->device, &sampler_info, NULL, &sampler));
    kit_own(kit, VK_OBJECT_TYPE_SAMPLER, (uint64_t)sampler);

    for (uint32_t i = 0; i < count; i++) {
        VkDescriptorImageInfo image = {sampler, descriptors[i].view, VK_IMAGE_LAYOUT_GENERAL};
        VkDescriptorBufferInfo buffer = {descriptors[i].buffer, 0, VK_WHOLE_SIZE};
        VkWriteDescriptorSet write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = set,
            .dstBinding = i,
            .descriptorCount = 1,
            .descriptorType = descriptors[i].type,
            .pImageInfo = &image,
            .pBufferInfo = &buffer,
        };
        vkUpdateDescriptorSets(kit->device, 1, &write, 0, NULL);
    }
}

struct kit_set kit_set(struct kit *kit, const struct kit_descriptor *descriptors, uint32_t count,
                       const VkPushConstantRange *push)
{
    KIT_EXPECT(count <= DESCRIPTORS_MAX);
    struct kit_set set = {.layout = create_set_layout(kit, descriptors, count)};
    VkPipelineLayoutCreateInfo layout_info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &set.layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = push,
    };
    KIT_CHECK(vkCreatePipelineLayout(kit->device, &layout_info, NULL, &kit->layout));
    kit_own(kit, VK_OBJECT_TYPE_PIPELINE_LAYOUT, (uint64_t)kit->layout);

    VkDescriptorSetAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = create_pool(kit, descriptors, count),
        .descriptorSetCount = 1,
        .pSetLayouts = &set.layout,
    };
    KIT_CHECK(vkAllocateDescriptorSets(kit->device, &allocation, &set.handle));
    write_set(kit, set.handle, descriptors, count);
    return set;
}
