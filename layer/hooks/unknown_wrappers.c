#include "layer/hooks/unknown_wrappers.h"

#define TEXT(number) #number
#define NUMBER(macro) TEXT(macro)
#define WRAPPER_BYTES 16

/*
 * Each processor has a WRAPPER, which puts .Lnumber into a register that holds no argument, and a
 * SHARED part, which calls with the stack aligned as its ABI asks.
 */
/* clang-format off */
#if defined(__x86_64__) && !defined(__ILP32__)

#define WRAPPER \
    "endbr64\n" \
    "movl $.Lnumber, %r11d\n" \
    "jmp .Lshared\n"
#define SHARED \
    ".irp name, rdi, rsi, rdx, rcx, r8, r9\n" \
    "    pushq %\\name\n" \
    ".endr\n" \
    "subq $136, %rsp\n" \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n" \
    "    movups %xmm\\n, 16 * \\n(%rsp)\n" \
    ".endr\n" \
    "movl %r11d, %esi\n" \
    "call unknown_called\n" \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n" \
    "    movups 16 * \\n(%rsp), %xmm\\n\n" \
    ".endr\n" \
    "addq $136, %rsp\n" \
    ".irp name, r9, r8, rcx, rdx, rsi, rdi\n" \
    "    popq %\\name\n" \
    ".endr\n" \
    "jmp *%rax\n"

#elif defined(__i386__)

/* All arguments are on the stack, the command buffer next to the return address. */
#define WRAPPER \
    "endbr32\n" \
    "movl $.Lnumber, %eax\n" \
    "jmp .Lshared\n"
#define SHARED \
    "subl $4, %esp\n" \
    "pushl %eax\n" \
    "pushl 12(%esp)\n" \
    "call unknown_called\n" \
    "addl $12, %esp\n" \
    "jmp *%eax\n"

#elif defined(__aarch64__)

/* "hint 34" is BTI C, which every assembler takes in this form. It also admits a jump by x16. */
#define WRAPPER \
    "hint 34\n" \
    "mov w9, #.Lnumber\n" \
    "b .Lshared\n"
#define REGISTERS(move) \
    move " x29, x30, [sp]\n" \
    move " x0, x1, [sp, #16]\n" \
    move " x2, x3, [sp, #32]\n" \
    move " x4, x5, [sp, #48]\n" \
    move " x6, x7, [sp, #64]\n" \
    move " d0, d1, [sp, #80]\n" \
    move " d2, d3, [sp, #96]\n" \
    move " d4, d5, [sp, #112]\n" \
    move " d6, d7, [sp, #128]\n"
#define SHARED \
    "sub sp, sp, #144\n" \
    REGISTERS("stp") \
    "mov w1, w9\n" \
    "bl unknown_called\n" \
    "mov x16, x0\n" \
    REGISTERS("ldp") \
    "add sp, sp, #144\n" \
    "br x16\n"

#elif defined(__arm__)

#ifdef __ARM_PCS_VFP
#define FLOATS(move) move " {d0-d7}\n"
#else
#define FLOATS(move)
#endif
#ifdef __thumb__
#define RESTORE_MODE ".thumb\n"
#else
#define RESTORE_MODE
#endif
/* A wrapper's address is even, so it is entered in Arm state. r4 only aligns the stack. */
#define WRAPPER \
    ".arm\n" \
    "mov ip, #.Lnumber\n" \
    "b .Lshared\n"
#define SHARED \
    "push {r0-r4, lr}\n" \
    FLOATS("vpush") \
    "mov r1, ip\n" \
    "bl unknown_called\n" \
    "mov ip, r0\n" \
    FLOATS("vpop") \
    "pop {r0-r4, lr}\n" \
    "bx ip\n" \
    RESTORE_MODE

#endif

#ifdef WRAPPER
__asm__(".pushsection .text\n"
        ".balign " NUMBER(WRAPPER_BYTES) "\n"
        ".globl unknown_wrappers\n"
        ".hidden unknown_wrappers\n"
        "unknown_wrappers:\n"
        ".set .Lnumber, 0\n"
        ".rept " NUMBER(UNKNOWN_WRAPPER_COUNT) "\n"
            WRAPPER
        "    .balign " NUMBER(WRAPPER_BYTES) "\n"
        "    .set .Lnumber, .Lnumber + 1\n"
        ".endr\n"
        ".Lshared:\n"
            SHARED
        ".popsection\n");
__attribute__((visibility("hidden"))) extern const char unknown_wrappers[];
#endif
/* clang-format on */

PFN_vkVoidFunction unknown_wrapper(unsigned index)
{
#ifdef WRAPPER
    return (PFN_vkVoidFunction)(const void *)(unknown_wrappers + (size_t)index * WRAPPER_BYTES);
#else
    (void)index;
    return NULL;
#endif
}
