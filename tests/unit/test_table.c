/* When memory runs out, text for people is either complete or reported as failed. */
#include <stdlib.h>

#include "cli/render/text/document.h"
#include "cli/render/text/report_text.h"
#include "tests/unit/unit.h"

#define ALLOCATIONS_MAX 100

/* Makes each allocation fail in turn. Output that is reported as written must hold `expected`. */
static void fail_each_allocation(bool (*print)(FILE *out, const void *context), const void *context,
                                 const char *expected)
{
    long failures = 0;
    for (long count = 0; count <= ALLOCATIONS_MAX; count++) {
        char *output;
        size_t size;
        FILE *out = open_memstream(&output, &size);
        assert_non_null(out);
        memory_fail_after(count);
        bool written = print(out, context);
        memory_fail_after(-1);
        fclose(out);
        if (written)
            assert_non_null(strstr(output, expected));
        assert_true(written || count < ALLOCATIONS_MAX);
        failures += !written;
        free(output);
    }
    assert_true(failures > 0);
}

static bool print_document(FILE *out, const void *context)
{
    (void)context;
    struct document document = {&document_text_form,
                                .page = {.out = out, .width = 20, .narrow = true}};
    document_item(&document, STYLE_PLAIN, "Note", 6, "text");
    document_column(&document, ROLE_NAME, "name");
    document_column(&document, ROLE_TEXT, "");
    document_column(&document, ROLE_OPTIONAL, "a_long_counter_name");
    document_cell(&document, STYLE_PLAIN, "sky");
    table_bar(&document.table, &document.page, 0.6);
    document_cell(&document, STYLE_PLAIN, "1");
    document_end_table(&document);
    return document_finish(&document);
}

static void a_document_keeps_its_paragraphs_and_bars_or_fails(void **state)
{
    (void)state;
    fail_each_allocation(print_document, NULL,
                         "Note  text\nname\nsky   ###\n(no room for\na_long_counter_name)\n");
}

static bool print_report(FILE *out, const void *summary)
{
    return report_write_text(out, &(struct report){.summary = summary});
}

static void a_report_keeps_its_findings_or_fails(void **state)
{
    (void)state;
    struct summary *summary = summary_create("");
    assert_non_null(summary);
    summary->program = summary->device = summary->driver = "test";
    assert_true(array_push(&summary->paths, (struct summary_path){0}));
    assert_true(array_push(&summary->findings, (struct summary_note){.text = "slow"}));
    fail_each_allocation(print_report, summary, "\nFindings\n* slow\n");
    summary_destroy(summary);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_document_keeps_its_paragraphs_and_bars_or_fails),
        cmocka_unit_test(a_report_keeps_its_findings_or_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
