/* The stage of each of SPIR-V's execution models. */
#pragma once

#include <spirv/unified1/spirv.h>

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
