// The assembler's encodings, as objdump reads them.
#include "compiler/x86-64/assembler.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const wide_names[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                         "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};
static const char *const byte_names[] = {"al",  "cl",  "dl",   "bl",   "spl",  "bpl",  "sil",  "dil",
                                         "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"};

static Compilation compilation;
static Assembler assembler = {.compilation = &compilation};
static VECTOR(char *) expected;

#define EXPECT(...) VECTOR_PUSH(expected, format_text(__VA_ARGS__))

static void compare_with_objdump(void) {
    CodeBuffer buffer = {0};
    assembler_finish(&assembler, &buffer);
    char path[] = "/tmp/aotc-assembler-XXXXXX";
    int file = mkstemp(path);
    CU_ASSERT_FATAL(write(file, buffer.instructions, buffer.size) == buffer.size);
    close(file);
    AUTO_FREE char *command = format_text(
        "objdump -D -b binary -m i386:x86-64 -M intel --no-show-raw-insn %s | cut -s -f2 | tr -s ' '", path);
    FILE *listing = popen(command, "r"); // NOLINT(cert-env33-c): the command is the test's own
    size_t count = 0;
    for (char line[200]; fgets(line, sizeof line, listing); count++) {
        line[strcspn(line, "\n")] = '\0';
        if (count < expected.count && strcmp(line, expected.items[count]) != 0) {
            fprintf(stderr, "expected \"%s\", got \"%s\"\n", expected.items[count], line);
            CU_FAIL("wrong encoding");
        }
    }
    pclose(listing);
    unlink(path);
    CU_ASSERT_EQUAL(count, expected.count);
}

UNIT_TEST(every_address_form) {
    static const int displacements[] = {0, 127, -128, 128, -100000};
    for (unsigned base = RAX; base <= R15; base++) {
        for (unsigned index = RAX; index <= R15; index++) {
            for (unsigned i = 0; i < COUNT_OF(displacements); i++) {
                int displacement = displacements[i];
                unsigned shift = index == NO_INDEX ? 0 : i % 4, target = (base + index + i) % 16;
                x86_encode(&assembler, 8, X86_LEA, target, in_array(base, index, shift, displacement));
                AUTO_FREE char *scaled = format_text("+%s*%d", wide_names[index], 1 << shift);
                AUTO_FREE char *offset =
                    format_text("%c0x%x", displacement < 0 ? '-' : '+', abs(displacement));
                EXPECT("lea %s,[%s%s%s]", wide_names[target], wide_names[base],
                       index == NO_INDEX ? "" : scaled, displacement || base % 8 == RBP ? offset : "");
            }
        }
    }
    compare_with_objdump();
}

UNIT_TEST(every_register) {
    for (unsigned i = RAX; i <= R15; i++) {
        const char *name = wide_names[i];
        x86_move(&assembler, 1, in_memory(RBX, 0), in_register(i));
        EXPECT("mov BYTE PTR [rbx],%s", byte_names[i]);
        x86_test(&assembler, 8, in_register(i), immediate(0x80));
        EXPECT("test %s,0x80", byte_names[i]);
        x86_move(&assembler, 8, in_register(XMM15 - i), in_register(i));
        EXPECT("movq xmm%u,%s", 15 - i, name);
        x86_scalar(&assembler, 4, X86_DIVSS, XMM0 + i, in_register(XMM15 - i));
        EXPECT("divss xmm%u,xmm%u", i, 15 - i);
        x86_shift_bmi2(&assembler, 8, X86_SAR, i, in_array(R12, R13, 1, 0), 15 - i);
        EXPECT("sarx %s,QWORD PTR [r12+r13*2],%s", name, wide_names[15 - i]);
        x86_swap_bytes(&assembler, 8, i);
        EXPECT("bswap %s", name);
        x86_push(&assembler, in_register(i));
        EXPECT("push %s", name);
    }
    compare_with_objdump();
}

UNIT_TEST(immediates_of_each_size) {
    x86_move(&assembler, 8, in_register(R9), immediate(UINT32_MAX));
    EXPECT("mov r9d,0xffffffff");
    x86_move(&assembler, 8, in_register(RSI), immediate(-1));
    EXPECT("mov rsi,0xffffffffffffffff");
    x86_move(&assembler, 8, in_memory(RSP, 8), immediate(INT64_MAX));
    EXPECT("movabs rax,0x7fffffffffffffff");
    EXPECT("mov QWORD PTR [rsp+0x8],rax");
    x86_move(&assembler, 2, in_memory(R8, 0), immediate(0x1234));
    EXPECT("mov WORD PTR [r8],0x1234");
    x86_arithmetic(&assembler, 4, X86_SUB, in_register(RDX), immediate(128));
    EXPECT("sub edx,0x80");
    x86_arithmetic(&assembler, 1, X86_CMP, in_memory(R14, 0), immediate(4));
    EXPECT("cmp BYTE PTR [r14],0x4");
    x86_multiply(&assembler, 8, RCX, in_register(R10), -128);
    EXPECT("imul rcx,r10,0xffffffffffffff80");
    compare_with_objdump();
}

// Returns the size of a jump over `distance` bytes, which include a short jump.
static uint32_t jump_size(unsigned distance) {
    Assembler local = {.compilation = &compilation};
    CodeBuffer buffer = {0};
    Label target = assembler_label(&local);
    x86_jump(&local, IF_LESS, target);
    Label after = assembler_here(&local);
    for (unsigned i = 2; i < distance; i++)
        x86_plain(&local, X86_INT3);
    x86_jump(&local, ALWAYS, target);
    assembler_bind(&local, target);
    assembler_finish(&local, &buffer);
    uint32_t size = assembler_offset(&local, after);
    CU_ASSERT_EQUAL(buffer.instructions[size == 2 ? 1 : 2], distance);
    return size;
}

UNIT_TEST(jumps_are_short_when_they_reach) {
    CU_ASSERT_EQUAL(jump_size(127), 2);
    CU_ASSERT_EQUAL(jump_size(128), 6);
}
