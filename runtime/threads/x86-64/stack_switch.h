// Moving the processor from one native stack to another.
#pragma once

// Leaves the current stack's position in `*saved`, and continues where `target` was saved or prepared.
void stack_switch(void **saved, void *target);
// A position on an empty stack that ends at `top`, aligned to 16 bytes. Switching to it calls `start`, which
// must not return.
void *stack_prepare(void *top, void (*start)(void));
