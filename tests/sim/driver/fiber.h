// Switching between stacks. Nearly all of a kernel's time goes here.
#pragma once

#include <cstddef>

#include "../abi.h"

#if defined(__x86_64__) && !defined(STAND_IN_PORTABLE_FIBERS)

namespace stand_in {

struct Fiber {
  void** stack_pointer;
};

// Suspends `from` and resumes `to`, whose own call of this function returns `reply`.
extern "C" Word switch_fiber(Fiber* from, Fiber* to, Word reply);

// Makes `fiber` start at `entry`, which must not return.
inline void start_fiber(Fiber& fiber, char* stack, size_t size, void (*entry)()) {
  constexpr int kSavedRegisters = 6;
  void** top = reinterpret_cast<void**>(stack + size);
  *--top = nullptr;  // Where a return address would be.
  *--top = reinterpret_cast<void*>(entry);
  fiber.stack_pointer = top - kSavedRegisters;
}

// It ends in a jump because a return would be mispredicted, while a warp's lanes all jump to the
// same place.
asm(R"(
  .pushsection .text
  .p2align 4
  .type switch_fiber, @function
switch_fiber:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov (%rsi), %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  mov %rdx, %rax
  pop %rcx
  jmp *%rcx
  .popsection
)");

}  // namespace stand_in

#else  // Portable, and far slower: each switch is a system call.

#include <ucontext.h>

namespace stand_in {

struct Fiber {
  ucontext_t registers;
  Word reply;
};

inline Word switch_fiber(Fiber* from, Fiber* to, Word reply) {
  to->reply = reply;
  swapcontext(&from->registers, &to->registers);
  return from->reply;
}

inline void start_fiber(Fiber& fiber, char* stack, size_t size, void (*entry)()) {
  getcontext(&fiber.registers);
  fiber.registers.uc_stack.ss_sp = stack;
  fiber.registers.uc_stack.ss_size = size;
  makecontext(&fiber.registers, entry, 0);
}

}  // namespace stand_in

#endif
