#include "cli/render/text/shader_text.h"

#include <inttypes.h>

#include "cli/analysis/shaders/wording.h"
#include "cli/analysis/summary/sentence.h"
#include "cli/support/table.h"
#include "cli/support/units.h"

#define LEAD_WIDTH 13
#define PIPELINES_SHOWN 3

struct shader_writer {
    const struct shader_text_request *request;
    const struct shader_table *shaders;
    struct page page;
    struct text text;
    ARRAY(const struct shader *) shown;
    size_t hidden;
    bool has_times;
};

static void write_line(struct shader_writer *writer, enum style style, const char *lead)
{
    page_paragraph(&writer->page, style, lead, lead ? LEAD_WIDTH : 0, "%s",
                   text_string(&writer->text));
    writer->text.length = 0;
}

double shader_text_time(const struct shader_table *shaders, double time)
{
    return round(shaders->is_per_run ? time * (double)shaders->frames : time);
}

static struct number_text time_text(const struct shader_table *shaders, double time)
{
    return units_time(shader_text_time(shaders, time));
}

const char *shader_text_order(const struct shader_table *shaders)
{
    static const char *const orders[] = {
        [COST_INSTRUCTIONS] = "by the instructions that they executed",
        [COST_TIME] = "by the time of their pipelines",
        [COST_STATIC_SIZE] = "by the instructions in their code",
    };
    return orders[shaders->cost];
}

void shader_text_add_period(struct text *text, const struct shader_table *shaders)
{
    text_add(text, shaders->is_per_run ? "Totals of " : "Per frame, over ");
    shader_table_append_frames(text, shaders);
}

static void write_head(struct shader_writer *writer)
{
    const struct shader_table *shaders = writer->shaders;
    struct text *text = &writer->text;
    sentence_add_count(text, writer->shown.count + writer->hidden, "shader");
    text_format(text, ", %s", shader_text_order(shaders));
    write_line(writer, STYLE_BOLD, NULL);
    if (shaders->cost == COST_STATIC_SIZE)
        return;
    shader_text_add_period(text, shaders);
    write_line(writer, STYLE_DIM, NULL);
}

static void add_count(struct table *table, const struct shader *shader, double count)
{
    char text[sizeof(struct number_text) + sizeof(">=")];
    bool is_incomplete = (shader->flags & SCOPE_FLAGS_REASONS) && !isnan(count);
    snprintf(text, sizeof(text), "%s%s", is_incomplete ? ">=" : "", units_count(count).text);
    table_cell(table, STYLE_PLAIN, text);
}

struct shader_figures shader_text_figures(const struct shader_table *shaders,
                                          const struct shader *shader)
{
    double scale = !shader_is_counted(shaders, shader) ? NAN
                   : shaders->is_per_run               ? 1
                                                       : 1 / (double)shaders->counted_frames;
    double instructions = isnan(scale) ? NAN : (double)shader_instructions(shader);
    double invocations = (double)shader->amounts[SHADER_INVOCATIONS];
    return (struct shader_figures){
        .share = instructions / (double)shaders->instructions,
        .alu = scale * (double)shader->amounts[SHADER_ALU],
        .texture = scale * (double)shader->amounts[SHADER_TEXTURE],
        .memory = scale * (double)shader->amounts[SHADER_MEMORY],
        .invocations = scale * invocations,
        .each = invocations > 0 ? instructions / invocations : NAN,
    };
}

static void add_counted_cells(struct table *table, const struct shader_table *shaders,
                              const struct shader *shader)
{
    struct shader_figures figures = shader_text_figures(shaders, shader);
    table_cell(table, STYLE_PLAIN, units_share(figures.share).text);
    add_count(table, shader, figures.alu);
    add_count(table, shader, figures.texture);
    add_count(table, shader, figures.memory);
    add_count(table, shader, figures.invocations);
    table_cell(table, STYLE_PLAIN, units_count(figures.each).text);
}

static void add_row(struct shader_writer *writer, struct table *table, const struct shader *shader)
{
    const struct shader_table *shaders = writer->shaders;
    shader_append_named_pipeline(&writer->text, shader);
    /* An unnamed shader's pipeline says more than its hash, and so stays longer. */
    const char *pipeline = text_string(&writer->text);
    struct text lead = {0};
    text_format(&lead, "%s ", shader->name);
    table_name(table, STYLE_PLAIN, 0,
               *pipeline ? (struct name_parts){.lead = text_string(&lead), .name = pipeline + 1}
                         : (struct name_parts){.name = shader->name});
    table->failed |= !text_finish(&lead);
    writer->text.length = 0;
    table_cell(table, STYLE_PLAIN, shader_stage_name(shader->stage));
    if (shaders->cost == COST_INSTRUCTIONS)
        add_counted_cells(table, shaders, shader);
    if (writer->has_times)
        table_cell(table, STYLE_PLAIN, time_text(shaders, shader->time).text);
    for (int i = 0; shaders->cost != COST_INSTRUCTIONS && i < STATIC_COUNT; i++)
        table_cell(
            table, STYLE_PLAIN,
            units_count(shader->has_static_counts ? shader->static_counts[i] : (double)NAN).text);
}

static bool write_table(struct shader_writer *writer)
{
    static const char *const counted[] = {"share",  "alu",         "texture",
                                          "memory", "invocations", "each"};
    static const char *const in_code[STATIC_COUNT] = {"static alu", "texture", "memory", "loops"};
    bool is_counted = writer->shaders->cost == COST_INSTRUCTIONS;
    struct table table = {0};
    table_column(&table, ROLE_NAME, "shader");
    table_column(&table, ROLE_TEXT, "stage");
    for (size_t i = 0; is_counted && i < ARRAY_LENGTH(counted); i++)
        table_column(&table, i < 2 ? ROLE_NUMBER : ROLE_OPTIONAL, counted[i]);
    if (writer->has_times)
        table_column(&table, ROLE_NUMBER, "pipelines");
    for (size_t i = 0; !is_counted && i < STATIC_COUNT; i++)
        table_column(&table, i == 0 ? ROLE_NUMBER : ROLE_OPTIONAL, in_code[i]);
    for (size_t i = 0; i < writer->shown.count; i++)
        add_row(writer, &table, writer->shown.items[i]);
    fputc('\n', writer->page.out);
    bool ok = table_print(&table, &writer->page);
    if (writer->hidden > 0)
        page_paragraph(&writer->page, STYLE_DIM, NULL, 0, "(%s more; --all lists them)",
                       units_count((double)writer->hidden).text);
    return ok;
}

void shader_text_add_module(struct text *text, const struct shader *shader)
{
    const uint32_t *size = shader->workgroup_size;
    text_format(text, "%08" PRIx32, shader->module_hash);
    if (shader->size > 0)
        text_format(text, ", %s", units_value((double)shader->size, UNIT_BYTES).text);
    text_format(text, ", entry point %s", shader->entry_point);
    if (*shader->source_file)
        text_format(text, ", from %s", shader->source_file);
    if (size[0] > 0)
        text_format(text, ", workgroup %" PRIu32 "x%" PRIu32 "x%" PRIu32, size[0], size[1],
                    size[2]);
}

void shader_text_add_code(struct text *text, const struct shader *shader)
{
    const uint32_t *counts = shader->static_counts;
    shader_append_instructions(text, counts[STATIC_ALU], counts[STATIC_TEXTURE],
                               counts[STATIC_MEMORY]);
    text_add(text, ", ");
    sentence_add_count(text, counts[STATIC_LOOPS], "loop");
}

static void write_code(struct shader_writer *writer, const struct shader *shader)
{
    shader_text_add_module(&writer->text, shader);
    write_line(writer, STYLE_DIM, "  Module");
    if (!shader->has_static_counts || writer->shaders->cost != COST_INSTRUCTIONS)
        return;
    shader_text_add_code(&writer->text, shader);
    write_line(writer, STYLE_DIM, "  Code");
}

static void add_share(struct text *text, const char *verb, uint64_t part, uint64_t whole,
                      const char *noun)
{
    if (part > 0 && whole > 0)
        text_format(text, "%s%s %s of its %s", text->length ? "; " : "", verb,
                    units_share((double)part / (double)whole).text, noun);
}

void shader_text_add_counted(struct text *text, const struct shader *shader)
{
    const uint64_t *amounts = shader->amounts;
    double invocations = (double)amounts[SHADER_INVOCATIONS];
    if (invocations > 0 && (amounts[SHADER_LOADED_BYTES] || amounts[SHADER_STORED_BYTES]))
        text_format(
            text, "loads %s and stores %s per invocation",
            units_value((double)amounts[SHADER_LOADED_BYTES] / invocations, UNIT_BYTES).text,
            units_value((double)amounts[SHADER_STORED_BYTES] / invocations, UNIT_BYTES).text);
    add_share(text, "discards", amounts[SHADER_DISCARDS], amounts[SHADER_INVOCATIONS], "fragments");
    add_share(text, "uses", amounts[SHADER_ACTIVE_LANES], amounts[SHADER_ISSUED_LANES], "lanes");
}

static void write_counts(struct shader_writer *writer, const struct shader *shader)
{
    struct text *text = &writer->text;
    shader_text_add_counted(text, shader);
    if (text->length > 0)
        write_line(writer, STYLE_DIM, "  Counted");
    /* The pipeline that has no counting twin gives a better reason. */
    uint32_t flags = shader->flags & ~(uint32_t)SCOPE_UNCOUNTED_SHADER;
    for (; flags; flags &= flags - 1) {
        unsigned bit = (unsigned)__builtin_ctz(flags);
        text_format(text, "%s: %s", scope_flag_name(bit), scope_flag_explanation(bit));
        write_line(writer, STYLE_WARNING, "  Flag");
    }
}

static void write_statistics(struct shader_writer *writer, const struct shader *shader,
                             const struct shader_pipeline *pipeline)
{
    const char *executable = NULL;
    for (size_t i = 0; i < pipeline->statistic_count; i++) {
        const struct driver_statistic *statistic = &pipeline->statistics[i];
        if (!driver_statistic_is_of(statistic, shader))
            continue;
        bool continues = executable && strcmp(executable, statistic->executable) == 0;
        if (executable && !continues)
            write_line(writer, STYLE_DIM, "    Driver");
        executable = statistic->executable;
        text_format(&writer->text, "%s%s%s %s", continues ? "" : executable,
                    continues     ? ", "
                    : *executable ? ": "
                                  : "",
                    statistic->name, statistic->value);
    }
    if (executable)
        write_line(writer, STYLE_DIM, "    Driver");
}

static void write_pipeline(struct shader_writer *writer, const struct shader *shader,
                           const struct shader_pipeline *pipeline)
{
    struct text *text = &writer->text;
    const char *separator = ": ";
    text_add(text, pipeline->name);
    if (!isnan(pipeline->time)) {
        text_format(text, ": %s", time_text(writer->shaders, pipeline->time).text);
        separator = "; ";
    }
    for (int state = 0; state < STATE_COUNT; state++) {
        const char *value = pipeline_state_value(pipeline, state);
        if (value)
            text_format(text, "%s%s %s", separator, pipeline_state_name(state), value);
        separator = value ? ", " : separator;
    }
    write_line(writer, STYLE_DIM, "  Pipeline");
    write_statistics(writer, shader, pipeline);
    if (*pipeline->uncounted) {
        text_add(text, pipeline->uncounted);
        write_line(writer, STYLE_WARNING, "  Uncounted");
    }
}

/* A pipeline that was not counted is always shown, since it explains the counts. */
static void write_details(struct shader_writer *writer, const struct shader *shader)
{
    fputc('\n', writer->page.out);
    shader_append_title(&writer->text, shader);
    write_line(writer, STYLE_BOLD, NULL);
    write_code(writer, shader);
    write_counts(writer, shader);
    size_t hidden = 0;
    for (size_t i = 0; i < shader->uses.count; i++) {
        const struct shader_pipeline *pipeline = shader->uses.items[i].pipeline;
        if (i < PIPELINES_SHOWN || writer->request->shows_all_pipelines || *pipeline->uncounted)
            write_pipeline(writer, shader, pipeline);
        else
            hidden++;
    }
    if (hidden > 0) {
        text_format(&writer->text, "(%s more; --all lists them)", units_count((double)hidden).text);
        write_line(writer, STYLE_DIM, "  Pipeline");
    }
}

const char *shader_text_why_untimed(const struct shader_table *shaders)
{
    bool lacks_time = false;
    for (size_t i = 0; i < shaders->pipelines.count; i++)
        lacks_time |= shaders->pipelines.items[i]->has_state && !shaders->has_draw_times;
    return !lacks_time ? NULL
           : shaders->renders_in_tiles
               ? "Pipelines that draw have no times, because the GPU renders in tiles."
               : "Pipelines that draw have times only with `--detail draw`.";
}

static void write_advice(struct shader_writer *writer)
{
    const struct shader_table *shaders = writer->shaders;
    struct text *text = &writer->text;
    size_t uncounted = 0;
    for (size_t i = 0; i < shaders->pipelines.count; i++)
        uncounted += *shaders->pipelines.items[i]->uncounted != '\0';
    fputc('\n', writer->page.out);
    if (shaders->is_cut)
        text_add(text, "The capture has more shaders than can be listed. ");
    if (uncounted > 0) {
        sentence_add_count(text, uncounted, "pipeline");
        text_format(text, " of %s could not be counted%s. ",
                    units_count((double)shaders->pipelines.count).text,
                    writer->hidden > 0 ? "; --all says why" : "");
    }
    if (shaders->cost == COST_INSTRUCTIONS)
        text_format(text,
                    "These are SPIR-V's instructions, and not cycles. `vktally annotate %s SHADER` "
                    "shows them by line.",
                    writer->request->source);
    else
        shader_append_why_uncounted(text, shaders, &(struct shader){0});
    const char *why_untimed = shader_text_why_untimed(shaders);
    if (why_untimed && (shaders->cost != COST_INSTRUCTIONS || writer->has_times))
        text_format(text, " %s", why_untimed);
    write_line(writer, STYLE_DIM, NULL);
}

bool shader_text_write(FILE *out, const struct shader_text_request *request)
{
    struct shader_writer writer = {
        .request = request, .shaders = request->table, .page = page_open(out)};
    bool ok = true;
    for (size_t i = 0; ok && i < request->table->shaders.count; i++) {
        const struct shader *shader = &request->table->shaders.items[i];
        if (request->pattern && !shader_matches(shader, request->pattern))
            continue;
        writer.has_times |= !isnan(shader->time);
        if (writer.shown.count < request->rows)
            ok = array_push(&writer.shown, shader);
        else
            writer.hidden++;
    }
    write_head(&writer);
    ok = ok && write_table(&writer);
    for (size_t i = 0; i < writer.shown.count; i++)
        write_details(&writer, writer.shown.items[i]);
    write_advice(&writer);
    array_finish(&writer.shown);
    return text_finish(&writer.text) && ok && !writer.page.failed;
}
