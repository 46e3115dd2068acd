// A saved stack ends with the six registers that a C function must preserve, below a return address.
    .text

    .globl stack_switch
    .hidden stack_switch
    .type stack_switch, @function
stack_switch:
    .irp register, rbp, rbx, r12, r13, r14, r15
    push %\register
    .endr
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    .irp register, r15, r14, r13, r12, rbx, rbp
    pop %\register
    .endr
    ret
    .size stack_switch, . - stack_switch

// `start` finds a null return address, which ends a debugger's backtrace.
    .globl stack_prepare
    .hidden stack_prepare
    .type stack_prepare, @function
stack_prepare:
    movq $0, -8(%rdi)
    mov %rsi, -16(%rdi)
    lea -64(%rdi), %rax
    ret
    .size stack_prepare, . - stack_prepare

    .section .note.GNU-stack, "", @progbits
