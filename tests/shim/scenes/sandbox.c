/* A program that restricts itself with seccomp once it has its device, as a browser does. */
#include "tests/shim/scenes/fixture.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static void forbid(uint32_t call)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {KIT_COUNT(filter), filter};
    KIT_EXPECT(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    KIT_EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

/* seccomp [files] [threads] [exit]: forbids those, runs 3 frames, and may leave its device alive.
 */
static void seccomp(void)
{
    struct fixture fixture = fixture_create(kit_create(NULL));
    if (has_argument("files"))
        forbid(SYS_openat);
    if (has_argument("threads")) {
        forbid(SYS_clone);
        forbid(SYS_clone3);
    }
    fixture_run(&fixture, 3);
    if (!has_argument("exit"))
        fixture_destroy(&fixture);
}

const struct kit_scene sandbox_scenes[] = {{"seccomp", seccomp}, {0}};
