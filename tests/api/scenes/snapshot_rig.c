#include "tests/api/scenes/snapshot_rig.h"

#include <inttypes.h>

void rig_label_dispatch(VkCommandBuffer commands, const char *name, uint32_t groups)
{
    kit_begin_label(rig.kit, commands, name);
    kit_dispatch(commands, rig.compute, groups);
    kit_end_label(rig.kit, commands);
}

void rig_run_label(const char *name, uint32_t groups)
{
    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    rig_label_dispatch(commands, name, groups);
    kit_end_and_run(rig.kit, commands);
}

vktally_snapshot rig_snapshot(uint64_t frame)
{
    vktally_snapshot snapshot;
    OK(vktally_snapshot_wait(rig.device, frame, MINUTE_NS, &snapshot));
    EQUAL(snapshot.frame, frame);
    return snapshot;
}

vktally_snapshot rig_end_frame(void)
{
    uint64_t frame;
    OK(vktally_device_end_frame(rig.device, &frame));
    return rig_snapshot(frame);
}

double rig_row_value(vktally_snapshot snapshot, uint32_t row, const char *counter)
{
    vktally_value value;
    uint32_t number = rig_counter(counter);
    vktally_status status = vktally_snapshot_value(snapshot, row, number, &value);
    if (status != VKTALLY_OK)
        kit_fail("%s of row %u: %s", counter, row, vktally_status_text(status));
    KIT_EXPECT(value.is_present && value.counter == number && !value.reason);
    return value.number;
}

void rig_expect_label(vktally_snapshot snapshot, const char *name, uint32_t groups)
{
    EQUAL(snapshot.row_count, 3);
    KIT_EXPECT(strcmp(snapshot.rows[1].name, name) == 0);
    for (uint32_t row = 0; row < 3; row++) {
        EQUAL(snapshot.rows[row].calls, 1);
        EQUAL(rig_row_value(snapshot, row, "cs_invocations"), groups * KIT_GROUP_SIZE);
    }
    QUIETLY_OK(vktally_snapshot_release(snapshot));
}

static void ignore_line(void *user, vktally_log_level level, const char *line)
{
    (void)user, (void)level, (void)line;
}

void rig_dump(vktally_snapshot snapshot)
{
    vktally_device_info device;
    QUIETLY_OK(vktally_device_describe(rig.device, &device));
    QUIETLY_OK(vktally_device_set_log(rig.device, ignore_line, NULL));
    for (uint32_t i = 0; i < snapshot.row_count; i++) {
        const vktally_row *row = &snapshot.rows[i];
        printf("{\"frame\": %" PRIu64 ", \"name\": \"%s\", \"kind\": %d, \"depth\": %u, "
               "\"calls\": %u",
               snapshot.frame, row->name, (int)row->kind, row->depth, row->calls);
        for (uint32_t number = 0; number < device.counter_count; number++) {
            vktally_counter_info counter;
            vktally_value value;
            QUIETLY_OK(vktally_counter_describe(rig.device, number, &counter));
            if (vktally_snapshot_value(snapshot, i, number, &value) >= 0)
                printf(value.is_present ? ", \"%s\": %.17g" : ", \"%s\": null", counter.name,
                       value.number);
        }
        puts("}");
    }
    QUIETLY_OK(vktally_snapshot_release(snapshot));
}
