#include "cli/analysis/source/libraries.h"

#include <errno.h>
#include <spirv-tools/libspirv.h>
#include <spirv_cross_c.h>

#include "common/os/isolate.h"

#define CALL_SECONDS_MAX 60
#define DIAGNOSTIC_BYTES_MAX 200

/* The process ends after the work, so the work frees nothing. */
typedef bool library_work(const struct shader *shader, struct text *out);

struct library_call {
    library_work *work;
    const struct shader *shader;
    struct text *out;
};

/* No text holds a zero byte, so a complete answer is one that ends in a zero and its result. */
static void run_work(void *context, os_file out)
{
    const struct library_call *call = context;
    const char ending[] = {0, call->work(call->shader, call->out)};
    text_bytes(call->out, ending, sizeof(ending));
    if (!call->out->error)
        os_write_all(out, call->out->bytes, call->out->length);
}

static void receive_answer(void *context, const void *bytes, size_t size)
{
    text_bytes(((struct library_call *)context)->out, bytes, size);
}

static bool call_library(const char *library, library_work *work, const struct shader *shader,
                         struct text *out)
{
    struct library_call call = {work, shader, out};
    if (!os_isolate(
            &(struct os_isolated_work){run_work, receive_answer, &call, CALL_SECONDS_MAX})) {
        text_format(out, "cannot start a process for %s: %s", library, strerror(errno));
        return false;
    }
    if (!out->error && out->length >= 2 && out->bytes[out->length - 2] == 0) {
        out->length -= 2;
        return out->bytes[out->length + 1];
    }
    out->length = 0;
    text_format(out, "%s crashed or took over %d s", library, CALL_SECONDS_MAX);
    return false;
}

static bool refuse(struct text *out, const char *lead, const char *diagnostic)
{
    size_t length = strcspn(diagnostic, "\n");
    length -= length > 0 && diagnostic[length - 1] == '.';
    text_format(out, "%s (%.*s)", lead,
                (int)(length < DIAGNOSTIC_BYTES_MAX ? length : DIAGNOSTIC_BYTES_MAX), diagnostic);
    return false;
}

static bool validate(const struct shader *shader, struct text *out)
{
    spv_const_binary_t binary = {shader->code, shader->size / sizeof(uint32_t)};
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetSkipBlockLayout(options, true);
    spv_diagnostic diagnostic = NULL;
    return spvValidateWithOptions(spvContextCreate(SPV_ENV_UNIVERSAL_1_6), options, &binary,
                                  &diagnostic) == SPV_SUCCESS ||
           refuse(out, "SPIRV-Tools does not accept the module",
                  diagnostic ? diagnostic->error : "");
}

static bool disassemble(const struct shader *shader, struct text *out)
{
    uint32_t options = SPV_BINARY_TO_TEXT_OPTION_NO_HEADER |
                       SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT;
    spv_text text = NULL;
    spv_diagnostic diagnostic = NULL;
    if (spvBinaryToText(spvContextCreate(SPV_ENV_UNIVERSAL_1_6), shader->code,
                        shader->size / sizeof(uint32_t), options, &text,
                        &diagnostic) != SPV_SUCCESS)
        return refuse(out, "SPIRV-Tools cannot read the module",
                      diagnostic ? diagnostic->error : "");
    text_add(out, text->str);
    return true;
}

static bool decompile(const struct shader *shader, struct text *out)
{
    static const SpvExecutionModel models[SHADER_STAGES] = {
        [STAGE_VERTEX] = SpvExecutionModelVertex,
        [STAGE_TESSELLATION_CONTROL] = SpvExecutionModelTessellationControl,
        [STAGE_TESSELLATION_EVALUATION] = SpvExecutionModelTessellationEvaluation,
        [STAGE_GEOMETRY] = SpvExecutionModelGeometry,
        [STAGE_TASK] = SpvExecutionModelTaskEXT,
        [STAGE_MESH] = SpvExecutionModelMeshEXT,
        [STAGE_FRAGMENT] = SpvExecutionModelFragment,
        [STAGE_COMPUTE] = SpvExecutionModelGLCompute,
    };
    static const char lead[] = "SPIRV-Cross cannot make GLSL of the module";
    spvc_context context;
    spvc_parsed_ir module;
    spvc_compiler compiler;
    spvc_compiler_options options;
    const char *glsl;
    if (shader->stage >= SHADER_STAGES || spvc_context_create(&context) != SPVC_SUCCESS)
        return refuse(out, lead, "it did not start");
    if (spvc_context_parse_spirv(context, shader->code, shader->size / sizeof(uint32_t), &module) ||
        spvc_context_create_compiler(context, SPVC_BACKEND_GLSL, module,
                                     SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler) ||
        spvc_compiler_set_entry_point(compiler, shader->entry_point, models[shader->stage]) ||
        spvc_compiler_create_compiler_options(compiler, &options) ||
        spvc_compiler_options_set_uint(options, SPVC_COMPILER_OPTION_GLSL_VERSION, 460) ||
        spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_GLSL_ES, false) ||
        spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, true) ||
        spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_EMIT_LINE_DIRECTIVES, true) ||
        spvc_compiler_install_compiler_options(compiler, options) ||
        spvc_compiler_compile(compiler, &glsl))
        return refuse(out, lead, spvc_context_get_last_error_string(context));
    text_add(out, glsl);
    return true;
}

bool library_validate(const struct shader *shader, struct text *out)
{
    return call_library("SPIRV-Tools", validate, shader, out);
}

bool library_disassemble(const struct shader *shader, struct text *out)
{
    return call_library("SPIRV-Tools", disassemble, shader, out);
}

bool library_decompile(const struct shader *shader, struct text *out)
{
    return call_library("SPIRV-Cross", decompile, shader, out);
}
