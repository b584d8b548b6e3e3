#include "layer/device/chain.h"

#include <string.h>

static size_t size_of(VkStructureType type)
{
    return type == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO ? sizeof(VkLayerDeviceCreateInfo)
                                                               : chain_registry_size(type);
}

const void *chain_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *node = chain;
    while (node && node->sType != type)
        node = node->pNext;
    return node;
}

bool chain_hides(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *target = chain_find(chain, type);
    for (const VkBaseInStructure *node = chain; target && node != target; node = node->pNext) {
        if (!size_of(node->sType))
            return true;
    }
    return false;
}

void *chain_copy_node(struct arena *arena, const void *node)
{
    size_t size = size_of(((const VkBaseInStructure *)node)->sType);
    return size ? arena_copy(arena, node, size) : NULL;
}

/* Replaces `target` in the chain with `replacement`, by copying the structs before it. */
static bool replace(struct arena *arena, const void **chain, const void *target,
                    const void *replacement)
{
    VkBaseOutStructure head = {0};
    VkBaseOutStructure *last = &head;
    for (const VkBaseInStructure *node = *chain; node != target; node = node->pNext) {
        last->pNext = chain_copy_node(arena, node);
        last = last->pNext;
        if (!last)
            return false;
    }
    last->pNext = (VkBaseOutStructure *)replacement;
    *chain = head.pNext;
    return true;
}

void *chain_edit(struct arena *arena, const void **chain, VkStructureType type)
{
    const void *target = chain_find(*chain, type);
    void *copy = target ? chain_copy_node(arena, target) : NULL;
    return copy && replace(arena, chain, target, copy) ? copy : NULL;
}

bool chain_remove(struct arena *arena, const void **chain, VkStructureType type)
{
    const VkBaseInStructure *target = chain_find(*chain, type);
    return target && replace(arena, chain, target, target->pNext);
}

void *chain_edit_or_add(struct arena *arena, const void **chain, VkStructureType type)
{
    /* VUID-VkDeviceCreateInfo-sType-unique */
    if (chain_find(*chain, type))
        return chain_edit(arena, chain, type);
    VkBaseInStructure *node = arena_alloc(arena, size_of(type));
    if (node) {
        memset(node, 0, size_of(type));
        *node = (VkBaseInStructure){type, *chain};
        *chain = node;
    }
    return node;
}
