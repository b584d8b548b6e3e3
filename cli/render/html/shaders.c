/* The table of shaders, with their pipelines, for the page. */
#include "cli/analysis/shaders/wording.h"
#include "cli/analysis/summary/shader_times.h"
#include "cli/render/html/parts.h"
#include "cli/render/text/shader_text.h"

/* docs/html-report.md lists these limits. The costliest shaders come first, and so are kept. */
#define TABLE_BYTES_MAX ((size_t)4 << 20)
#define STATISTICS_UNTIL_BYTES (TABLE_BYTES_MAX / 2)
#define LISTINGS_MAX 32
#define LISTING_BYTES_MAX ((size_t)4 << 20)

struct shader_list_writer {
    const struct html_request *request;
    const struct shader_table *table;
    struct json_writer json; /* of the list of shaders */
    struct text *listings;
    size_t listings_tried, listing_count;
    bool omits_statistics, omits_uses;
};

static void put_statistics(struct shader_list_writer *writer, const struct shader *shader,
                           const struct shader_pipeline *pipeline)
{
    struct json_writer *json = &writer->json;
    json_begin_array(json, "statistics");
    for (size_t i = 0; i < pipeline->statistic_count; i++) {
        const struct driver_statistic *statistic = &pipeline->statistics[i];
        if (!driver_statistic_is_of(statistic, shader))
            continue;
        writer->omits_statistics |= json->out->length >= STATISTICS_UNTIL_BYTES;
        if (writer->omits_statistics)
            break;
        json_begin_array(json, NULL);
        json_put_string(json, NULL, statistic->executable);
        json_put_string(json, NULL, statistic->name);
        json_put_string(json, NULL, statistic->value);
        json_end(json);
    }
    json_end(json);
}

static void put_use(struct shader_list_writer *writer, const struct shader *shader,
                    const struct shader_pipeline *pipeline)
{
    struct json_writer *json = &writer->json;
    const struct summary *summary = writer->request->report->summary;
    char name[SCOPE_NAME_MAX + 1] = "";
    if (!summary->from_baseline)
        shader_pipeline_group_name(summary, pipeline, writer->request->renames, name);
    json_begin_object(json, NULL);
    json_put_string(json, "name", *name ? name : pipeline->name);
    json_put_string(json, "exactName", pipeline->exact_name);
    json_put_double(json, "time", shader_text_time(writer->table, pipeline->time));
    json_put_string(json, "uncounted", pipeline->uncounted);
    struct text states = {0};
    for (int state = 0; state < STATE_COUNT; state++) {
        const char *value = pipeline_state_value(pipeline, state);
        if (value)
            text_format(&states, "%s%s %s", states.length ? ", " : "", pipeline_state_name(state),
                        value);
    }
    html_put_text(json, "state", &states);
    put_statistics(writer, shader, pipeline);
    json_end(json);
}

static void put_figures(struct shader_list_writer *writer, const struct shader *shader)
{
    struct json_writer *json = &writer->json;
    struct shader_figures figures = shader_text_figures(writer->table, shader);
    json_put_double(json, "share", figures.share);
    json_put_double(json, "alu", figures.alu);
    json_put_double(json, "texture", figures.texture);
    json_put_double(json, "memory", figures.memory);
    json_put_double(json, "invocations", figures.invocations);
    json_put_double(json, "each", figures.each);
    json_put_double(json, "time", shader_text_time(writer->table, shader->time));
    json_put_optional(json, "size", shader->has_static_counts, (int64_t)shader_static_size(shader));
    for (int i = 0; i < STATIC_COUNT; i++)
        json_put_optional(json, static_count_name(i), shader->has_static_counts,
                          shader->static_counts[i]);
    json_put_unsigned(json, "flagBits", shader->flags);
    json_put_bool(json, "isIncomplete", shader->flags & SCOPE_FLAGS_REASONS);
}

static void put_words(struct json_writer *json, const struct shader *shader)
{
    struct text text = {0};
    json_put_string(json, "name", shader->name);
    json_put_string(json, "stage", shader_stage_name(shader->stage));
    shader_append_named_pipeline(&text, shader);
    html_put_text(json, "remark", &text);
    shader_text_add_module(&text, shader);
    html_put_text(json, "module", &text);
    if (shader->has_static_counts)
        shader_text_add_code(&text, shader);
    html_put_text(json, "code", &text);
    shader_text_add_counted(&text, shader);
    html_put_text(json, "counted", &text);
}

/* Writes the number of the listing's line, or else why there is none. */
static void put_listing(struct shader_list_writer *writer, const struct shader *shader)
{
    struct text why = {0};
    if (writer->request->report->summary->from_baseline) {
        text_add(&why, "A baseline has no shader code.");
    } else if (shader->span_count == 0 || shader->frames == 0) {
        shader_append_why_uncounted(&why, writer->table, shader);
    } else if (!shader->code) {
        text_add(&why, "The capture lacks its code; get it with " RUN_FOR_ONLY_SHADER_COUNTS ".");
    } else if (writer->listings_tried++ < LISTINGS_MAX &&
               html_add_listing(writer->listings, LISTING_BYTES_MAX - writer->listings->length,
                                writer->request, shader)) {
        json_put_unsigned(&writer->json, "listing", writer->listing_count++);
    } else {
        text_add(&why, "This file has room for the source of the costliest shaders only. "
                       "`vktally annotate FILE ");
        shader_append_operand(&why, writer->table, shader);
        text_add(&why, "` shows this one.");
    }
    html_put_text(&writer->json, "whyNoListing", &why);
}

static void put_shader(struct shader_list_writer *writer, const struct shader *shader)
{
    struct json_writer *json = &writer->json;
    json_begin_object(json, NULL);
    put_words(json, shader);
    put_figures(writer, shader);
    put_listing(writer, shader);
    json_begin_array(json, "uses");
    for (size_t i = 0; i < shader->uses.count && !writer->omits_uses; i++) {
        put_use(writer, shader, shader->uses.items[i].pipeline);
        writer->omits_uses = json->out->length >= TABLE_BYTES_MAX && i + 1 < shader->uses.count;
    }
    json_end(json);
    json_end(json);
}

void html_put_shaders(struct json_writer *json, const struct html_request *request,
                      struct text *listings)
{
    static const char *const costs[] = {
        [COST_INSTRUCTIONS] = "share", [COST_TIME] = "time", [COST_STATIC_SIZE] = "size"};
    const struct shader_table *table = request->shaders;
    struct text list = {0}, period = {0};
    struct shader_list_writer writer = {
        .request = request, .table = table, .json.out = &list, .listings = listings};
    size_t count = 0;
    json_begin_array(&writer.json, NULL);
    while (count < table->shaders.count && list.length < TABLE_BYTES_MAX)
        put_shader(&writer, &table->shaders.items[count++]);
    json_end(&writer.json);

    json_begin_object(json, "shaders");
    json_put_string(json, "cost", costs[table->cost]);
    json_put_string(json, "order", shader_text_order(table));
    shader_text_add_period(&period, table);
    html_put_text(json, "period", &period);
    json_put_string(json, "whyUntimed", shader_text_why_untimed(table));
    json_put_bool(json, "isCut",
                  table->is_cut || writer.omits_uses || count < table->shaders.count);
    json_put_bool(json, "omitsStatistics", writer.omits_statistics);
    text_add(json_begin_value(json, "list"), text_string(&list));
    json_end(json);
    if (!text_finish(&list))
        json->out->error = ENOMEM;
}
