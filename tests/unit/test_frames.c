/* The count of frames, on calls whose times are given. No clock is read. */
#include "layer/device/frames.h"

#include "tests/unit/unit.h"

#define FRAME_NS UINT64_C(10000000)
#define OWN_NS UINT64_C(50000)

static void a_budget_is_charged_only_for_the_submits_in_its_window(void **state)
{
    (void)state;
    static const struct settings settings = {.budget = 0.02, .frames = {1000, UINT64_MAX}};
    static struct frames frames;
    frames_init(&frames, &settings, true, false);
    for (uint64_t i = 0; i < 1100; i++) {
        struct frame_call call = {.type = RECORD_SUBMIT,
                                  .oldest_recording = UINT64_MAX,
                                  .can_record = true,
                                  .cpu_ns = (i + 1) * FRAME_NS,
                                  .own_ns = i * OWN_NS};
        struct record record;
        frames_count(&frames, &call, &record, &(struct frame_place){0});
    }
    assert_int_equal((uint64_t)frames.budget.run_ns, 100 * FRAME_NS);
    assert_int_equal((uint64_t)frames.budget.own_ns, 100 * OWN_NS);
    frames_finish(&frames);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_budget_is_charged_only_for_the_submits_in_its_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
