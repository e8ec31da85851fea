/* Preloaded, this hides AVX-512, VNNI and AMX from a process, so that its libraries pick their AVX2 code.
 *
 * Linux makes the CPUID instruction fault on request, and the handler answers in its place. That needs a processor
 * with `cpuid_fault` among the flags in /proc/cpuinfo. The clock and the caches stay those of the real processor.
 */
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { EXTENDED_FEATURES = 7, CPUID_LENGTH = 2 };

static long allow_cpuid(int is_allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, is_allowed); }

static void answer(int signal_number, siginfo_t *fault, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const unsigned char *code = (const unsigned char *)registers[REG_RIP];
    int is_cpuid = fault->si_code == SI_KERNEL && code[0] == 0x0f && code[1] == 0xa2;
    if (!is_cpuid) {
        signal(signal_number, SIG_DFL);
        return;
    }

    unsigned leaf = registers[REG_RAX], subleaf = registers[REG_RCX], a, b, c, d;
    allow_cpuid(1);
    __cpuid_count(leaf, subleaf, a, b, c, d);
    allow_cpuid(0);
    if (leaf == EXTENDED_FEATURES && subleaf == 0) {
        b &= ~(bit_AVX512F | bit_AVX512DQ | bit_AVX512IFMA | bit_AVX512CD | bit_AVX512BW | bit_AVX512VL);
        c &= ~(bit_AVX512VBMI | bit_AVX512VBMI2 | bit_AVX512VNNI | bit_AVX512BITALG | bit_AVX512VPOPCNTDQ);
        d &= ~(bit_AVX512VP2INTERSECT | bit_AVX512FP16 | bit_AMX_BF16 | bit_AMX_TILE | bit_AMX_INT8);
    }
    if (leaf == EXTENDED_FEATURES && subleaf == 1) {
        a &= ~(bit_AVXVNNI | bit_AVX512BF16);
        d = 0;
    }
    registers[REG_RAX] = a;
    registers[REG_RBX] = b;
    registers[REG_RCX] = c;
    registers[REG_RDX] = d;
    registers[REG_RIP] += CPUID_LENGTH;
}

__attribute__((constructor)) static void start(void) {
    struct sigaction action = {.sa_sigaction = answer, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    if (allow_cpuid(0)) {
        perror("cannot make CPUID fault");
        _exit(2);
    }
}
