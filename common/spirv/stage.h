/* The stage of each of SPIR-V's execution models. */
#pragma once

#include <spirv/unified1/spirv.h>
#include <vulkan/vulkan_core.h>

#include "common/model/shader.h"

static inline enum shader_stage spirv_model_stage(uint32_t execution_model)
{
    switch (execution_model) {
    case SpvExecutionModelVertex:
        return STAGE_VERTEX;
    case SpvExecutionModelTessellationControl:
        return STAGE_TESSELLATION_CONTROL;
    case SpvExecutionModelTessellationEvaluation:
        return STAGE_TESSELLATION_EVALUATION;
    case SpvExecutionModelGeometry:
        return STAGE_GEOMETRY;
    case SpvExecutionModelTaskNV:
    case SpvExecutionModelTaskEXT:
        return STAGE_TASK;
    case SpvExecutionModelMeshNV:
    case SpvExecutionModelMeshEXT:
        return STAGE_MESH;
    case SpvExecutionModelFragment:
        return STAGE_FRAGMENT;
    case SpvExecutionModelGLCompute:
        return STAGE_COMPUTE;
    default:
        return STAGE_OTHER;
    }
}

/* Its VkShaderStageFlagBits, or 0 for STAGE_OTHER. */
static inline uint32_t shader_stage_bit(enum shader_stage stage)
{
    static const uint32_t bits[SHADER_STAGES + 1] = {
        [STAGE_VERTEX] = VK_SHADER_STAGE_VERTEX_BIT,
        [STAGE_TESSELLATION_CONTROL] = VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
        [STAGE_TESSELLATION_EVALUATION] = VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
        [STAGE_GEOMETRY] = VK_SHADER_STAGE_GEOMETRY_BIT,
        [STAGE_TASK] = VK_SHADER_STAGE_TASK_BIT_EXT,
        [STAGE_MESH] = VK_SHADER_STAGE_MESH_BIT_EXT,
        [STAGE_FRAGMENT] = VK_SHADER_STAGE_FRAGMENT_BIT,
        [STAGE_COMPUTE] = VK_SHADER_STAGE_COMPUTE_BIT,
    };
    return bits[stage];
}
