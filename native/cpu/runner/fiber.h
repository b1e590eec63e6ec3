// A stack that can be suspended and resumed on the same host thread.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <new>

#ifdef __x86_64__
// Saves the callee-saved registers and swaps stacks; swapcontext also makes a system call.
extern "C" void cupolaSwitchStack(void** save, void* load);
asm(R"(
.pushsection .text
.weak cupolaSwitchStack
.hidden cupolaSwitchStack
cupolaSwitchStack:
  pushq %rbp; pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15
  movq %rsp, (%rdi)
  movq %rsi, %rsp
  popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp
  ret
.popsection
)");
#else
#include <ucontext.h>
#endif

namespace runner {

class Fiber {
 public:
  Fiber()
      : stack_(
            static_cast<char*>(mmap(nullptr, stackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    if (stack_ == MAP_FAILED) throw std::bad_alloc();
    mprotect(stack_, 4096, PROT_NONE);
  }
  Fiber(const Fiber&) = delete;
  ~Fiber() { munmap(stack_, stackBytes); }

#ifdef __x86_64__
  // `body` must not return: it suspends for the last time instead.
  void start(void (*body)()) {
    auto** top = reinterpret_cast<void**>(stack_ + stackBytes);
    top[-1] = nullptr;
    top[-2] = reinterpret_cast<void*>(body);
    own_ = top - 8;
    resume();
  }
  void resume() { cupolaSwitchStack(&caller_, own_); }
  void suspend() { cupolaSwitchStack(&own_, caller_); }

 private:
  void *own_ = nullptr, *caller_ = nullptr;
#else
  void start(void (*body)()) {
    getcontext(&own_);
    own_.uc_stack.ss_sp = stack_;
    own_.uc_stack.ss_size = stackBytes;
    makecontext(&own_, body, 0);
    resume();
  }
  void resume() { swapcontext(&caller_, &own_); }
  void suspend() { swapcontext(&own_, &caller_); }

 private:
  ucontext_t own_, caller_;
#endif
  static constexpr size_t stackBytes = 256 << 10;
  char* stack_;
};

}  // namespace runner
