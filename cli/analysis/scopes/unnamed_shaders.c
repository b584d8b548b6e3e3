#include "cli/analysis/scopes/unnamed_shaders.h"

#include "cli/analysis/scopes/object_attributes.h"

struct stage_list {
    size_t count;
    const struct capture_object *items[UNNAMED_SHADERS_MAX];
};

static void list_unnamed_stages(const struct unordered_reader *reader,
                                const struct capture_object *pipeline, struct stage_list *stages)
{
    struct cursor ids = object_cursor(pipeline, ATTRIBUTE_OBJECTS);
    while (cursor_has_more(&ids) && stages->count < UNNAMED_SHADERS_MAX) {
        const struct capture_object *stage = unordered_reader_find(reader, take_number(&ids));
        if (stage && stage->type == CAPTURE_OBJECT_STAGE && !*object_text(stage, ATTRIBUTE_NAME))
            stages->items[stages->count++] = stage;
    }
}

/* A module may serve several stages. Their entry points tell them apart, or else their order. */
static const struct capture_object *take_stage(struct stage_list *stages, uint64_t shader,
                                               const char *part)
{
    for (size_t i = 0; i < stages->count; i++) {
        const struct capture_object *stage = stages->items[i];
        const char *entry_point = object_text(stage, ATTRIBUTE_ENTRY_POINT);
        if (stage && object_number(stage, ATTRIBUTE_OBJECTS) == shader &&
            strncmp(entry_point, part, strcspn(part, "@")) == 0) {
            stages->items[i] = NULL;
            return stage;
        }
    }
    return NULL;
}

size_t unnamed_shaders_find(const struct unordered_reader *reader,
                            const struct capture_object *pipeline,
                            struct unnamed_shader found[UNNAMED_SHADERS_MAX])
{
    struct cursor spans = object_cursor(pipeline, ATTRIBUTE_SHADER_SPANS);
    struct stage_list stages = {0};
    if (cursor_has_more(&spans))
        list_unnamed_stages(reader, pipeline, &stages);

    const char *name = object_text(pipeline, ATTRIBUTE_NAME);
    size_t name_length = strlen(name), end = 0, count = 0;
    while (cursor_has_more(&spans) && count < UNNAMED_SHADERS_MAX) {
        uint64_t shader = take_number(&spans), offset = take_number(&spans);
        uint64_t length = take_number(&spans);
        if (offset < end || offset > name_length || length > name_length - offset)
            continue;
        found[count++] = (struct unnamed_shader){
            .offset = (size_t)offset,
            .length = (size_t)length,
            .late_name = object_text(unordered_reader_find(reader, shader), ATTRIBUTE_LATE_NAME),
            .stage = take_stage(&stages, shader, name + offset),
        };
        end = (size_t)(offset + length);
    }
    return count;
}
