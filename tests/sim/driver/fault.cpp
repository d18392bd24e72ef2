#include "fault.h"

#include <setjmp.h>
#include <signal.h>

#include <cstdio>

#include "../abi.h"

namespace stand_in {
namespace {

// Initial-exec, because the first use of any other thread-local may allocate, and this one is read
// in a signal handler.
__attribute__((tls_model("initial-exec"))) thread_local sigjmp_buf* escape = nullptr;

CUresult fault_code;
const char* fault_reason;
struct sigaction earlier_actions[NSIG];

// Prints nothing: Rust's signal stack is too small for fprintf.
void on_signal(int signal, siginfo_t* info, void*) {
  if (!escape) {
    // Not a kernel's doing. On return the instruction faults again, for the earlier handler.
    sigaction(signal, &earlier_actions[signal], nullptr);
    if (info->si_code <= 0) raise(signal);
    return;
  }
  if (signal == SIGFPE) fault(CUDA_ERROR_LAUNCH_FAILED, "integer division by zero, or overflow");
  if (signal == SIGILL) fault(CUDA_ERROR_ILLEGAL_INSTRUCTION, "illegal instruction");
  fault(CUDA_ERROR_ILLEGAL_ADDRESS, "illegal address");
}

bool install_handlers() {
  struct sigaction action = {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) {
    sigaction(signal, &action, &earlier_actions[signal]);
  }
  return true;
}

// How each of UBSan's reports begins.
struct SourceLine {
  const char* file;
  unsigned line;
};

[[noreturn]] void fault_at(const SourceLine& where, CUresult code, const char* what) {
  static char reason[1024];
  std::snprintf(reason, sizeof reason, "%s at %s:%u", what, where.file, where.line);
  fault(code, reason);
}

}  // namespace

void catch_faults(void (*body)()) {
  [[maybe_unused]] static const bool installed = install_handlers();
  sigjmp_buf landing;
  if (sigsetjmp(landing, /*savemask=*/0)) {
    escape = nullptr;
    throw Failure{fault_code, fault_reason};
  }
  escape = &landing;
  body();
  escape = nullptr;
}

void fault(CUresult code, const char* reason) {
  fault_code = code;
  fault_reason = reason;
  siglongjmp(*escape, 1);
}

void trap() { fault(CUDA_ERROR_LAUNCH_FAILED, "trap"); }

// Modules are built with two of UBSan's checks, and call these in place of its runtime.
#pragma GCC visibility push(default)

extern "C" void __ubsan_handle_type_mismatch_v1_abort(void* report, void*) {
  fault_at(*static_cast<SourceLine*>(report), CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned access");
}

extern "C" void __ubsan_handle_out_of_bounds_abort(void* report, void*) {
  fault_at(*static_cast<SourceLine*>(report), CUDA_ERROR_ILLEGAL_ADDRESS, "index outside an array");
}

#pragma GCC visibility pop

}  // namespace stand_in
