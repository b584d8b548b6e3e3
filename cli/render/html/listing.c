/* A shader's annotated source, for the page. It has the figures of `vktally annotate`. */
#include "cli/render/annotate/excerpt.h"
#include "cli/render/annotate/listing_text.h"
#include "cli/render/html/parts.h"
#include "cli/support/units.h"

/* Of a longer source only the costliest lines are kept. docs/html-report.md lists these limits. */
#define WHOLE_LINES_MAX 3000
#define EXCERPT_TOP 200
#define EXCERPT_CONTEXT 5
#define LOOPS_MAX 5

struct listing_writer {
    struct json_writer json;
    const struct code_listing *listing;
    struct excerpt excerpt;
    double periods; /* what a count is divided by */
    bool lacks_text;
};

static void put_count(struct listing_writer *writer, uint64_t count)
{
    json_put_double(&writer->json, NULL, (double)count / writer->periods);
}

/* These end an array. */
static void put_counts(struct listing_writer *writer, struct instruction_counts counts)
{
    json_put_double(&writer->json, NULL, shader_profile_share(&writer->listing->profile, counts));
    put_count(writer, counts.alu);
    put_count(writer, counts.texture);
    put_count(writer, counts.memory);
    json_end(&writer->json);
}

/* Writes `[number, text]`, and for a line with code also `executions` and its counts. */
static void put_line(struct listing_writer *writer, const struct listing_line *line)
{
    struct json_writer *json = &writer->json;
    struct text text = {0};
    text_add(&text, line->text ? line->text : "");
    if (line->is_ambiguous && line->has_code)
        text_add(&text, LISTING_AMBIGUOUS_MARK);
    json_begin_array(json, NULL);
    json_put_unsigned(json, NULL, line->number);
    html_put_text(json, NULL, &text);
    if (!line->has_code) {
        json_end(json);
        return;
    }
    put_count(writer, line->executions);
    put_counts(writer, line->counts);
}

static void put_files(struct listing_writer *writer)
{
    struct json_writer *json = &writer->json;
    const struct code_listing *listing = writer->listing;
    json_begin_array(json, "files");
    for (size_t index = 0; index < listing->files.count; index++) {
        const struct listing_file *file = &listing->files.items[index];
        json_begin_object(json, NULL);
        json_put_string(json, "title", listing_text_file_title(listing, file));
        json_begin_array(json, "lines");
        for (size_t i = file->first; i < file->end; i++) {
            if (writer->excerpt.shows_line[i])
                put_line(writer, &listing->lines.items[i]);
        }
        json_end(json);
        json_end(json);
    }
    json_end(json);
}

/* Each is `[name, file, line, isLowerBound, entries, rounds]` and its counts. */
static void put_loops(struct listing_writer *writer)
{
    struct json_writer *json = &writer->json;
    json_begin_array(json, "loops");
    for (size_t i = 0; i < writer->excerpt.loop_count && i < LOOPS_MAX; i++) {
        const struct shader_loop *loop = writer->listing->loops.hot.items[i];
        const struct listing_line *line = listing_find_loop(writer->listing, loop);
        double entries = loop->entries ? (double)loop->entries : SUMMARY_ABSENT;
        struct text name = {0};
        listing_text_add_loop(&name, writer->listing, loop);
        json_begin_array(json, NULL);
        html_put_text(json, NULL, &name);
        json_put_optional(json, NULL, line != NULL, line ? line->file : 0);
        json_put_optional(json, NULL, line != NULL, line ? line->number : 0);
        json_put_bool(json, NULL, loop->is_lower_bound);
        json_put_double(json, NULL, entries / writer->periods);
        json_put_double(json, NULL, (double)loop->rounds / entries);
        put_counts(writer, loop->counts);
    }
    json_end(json);
}

static bool has_file(const struct code_listing *listing, bool with_text)
{
    for (size_t i = 0; i < listing->files.count; i++) {
        const struct listing_file *file = &listing->files.items[i];
        if (file->has_code && (file->origin != TEXT_MISSING) == with_text)
            return true;
    }
    return false;
}

static void add_note(void *text, const char *note)
{
    text_format(text, "%s ", note);
}

static void put_note(struct listing_writer *writer)
{
    const struct code_listing *listing = writer->listing;
    struct text note = {0};
    if (writer->lacks_text)
        text_add(&note, "The module does not embed all of its source. To see that, give its folder "
                        "to `vktally report` with --source-dir. ");
    for (size_t i = 0; i < listing->files.count; i++) {
        const struct listing_file *file = &listing->files.items[i];
        if (file->origin != TEXT_MISSING && file->lacks_lines)
            text_format(&note, "%s: " LISTING_LACKS_LINES " ",
                        listing_text_file_title(listing, file));
    }
    if (writer->excerpt.line_count < listing->lines.count)
        text_format(&note,
                    "This file has %s of the %s lines, with %s of the instructions; "
                    "`vktally annotate --all` shows the rest. ",
                    units_count((double)writer->excerpt.line_count).text,
                    units_count((double)listing->lines.count).text,
                    units_share(writer->excerpt.share).text);
    if (!listing_text_walk_notes(listing, add_note, &note))
        note.error = ENOMEM;
    html_put_text(&writer->json, "note", &note);
}

/* Line numbers without any text say less than decompiled GLSL. */
static const char *make_listing(struct code_listing *listing, const struct html_request *request,
                                const struct shader *shader, bool *lacks_text)
{
    const char *problem = listing_init(listing, shader, VIEW_BEST, request->source_folders);
    *lacks_text = !problem && listing->view == VIEW_SOURCE && has_file(listing, false);
    if (!*lacks_text || has_file(listing, true))
        return problem;
    listing_finish(listing);
    if (!listing_init(listing, shader, VIEW_GLSL, request->source_folders))
        return NULL;
    listing_finish(listing);
    return listing_init(listing, shader, VIEW_BEST, request->source_folders);
}

static void put_listing(struct listing_writer *writer)
{
    struct excerpt_options options = {.shows_all = writer->listing->lines.count <= WHOLE_LINES_MAX,
                                      .top = EXCERPT_TOP,
                                      .context = EXCERPT_CONTEXT};
    if (!excerpt_choose(&writer->excerpt, writer->listing, options)) {
        writer->json.out->error = ENOMEM;
        return;
    }
    put_loops(writer);
    put_files(writer);
    put_note(writer);
}

bool html_add_listing(struct text *listings, size_t room, const struct html_request *request,
                      const struct shader *shader)
{
    const struct shader_table *table = request->shaders;
    size_t start = listings->length;
    struct code_listing listing;
    struct listing_writer writer = {
        .json.out = listings,
        .listing = &listing,
        .periods = table->is_per_run ? 1 : (double)table->counted_frames,
    };
    const char *problem = make_listing(&listing, request, shader, &writer.lacks_text);
    json_begin_object(&writer.json, NULL);
    if (problem)
        json_put_string(&writer.json, "problem", problem);
    else
        put_listing(&writer);
    json_end(&writer.json);
    text_char(listings, '\n');
    memory_free(writer.excerpt.shows_line);
    listing_finish(&listing);
    bool fits = listings->length - start <= room;
    if (!fits)
        listings->length = start;
    return fits;
}
