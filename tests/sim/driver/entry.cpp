// Initialisation, the checks common to all calls, and the names of errors.
#include "entry.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "order.h"
#include "probe.h"

namespace stand_in {
namespace {

std::mutex driver_lock;
bool initialized = false;

struct ResultText {
  CUresult code;
  const char* name;
  const char* description;
};

const ResultText& text_of(CUresult code) {
#define STAND_IN_TEXT(name, code, text) {name, #name, text},
  static constexpr ResultText kTexts[] = {STAND_IN_RESULTS(STAND_IN_TEXT)};
  for (const ResultText& text : kTexts) {
    if (text.code == code) return text;
  }
  throw Failure{CUDA_ERROR_INVALID_VALUE};
}

CUresult requested_init_result() {
  const char* setting = std::getenv("SERRATE_SIM_INIT_RESULT");
  if (!setting) return CUDA_SUCCESS;
  char* end;
  const long code = std::strtol(setting, &end, 10);
  require(end != setting && !*end, CUDA_ERROR_INVALID_VALUE,
          "SERRATE_SIM_INIT_RESULT must be a number");
  return static_cast<CUresult>(code);
}

}  // namespace

CUresult report(const char* where, const Failure& failure) {
  if (!failure.reason.empty()) {
    ++probe.census.mistakes;
    std::fprintf(stderr, "serrate stand-in: %s: %s\n", where, failure.reason.c_str());
  }
  return failure.code;
}

CUresult dispatch(const char* name, Needs needs, void (*body)(void*), void* closure) {
  const std::lock_guard lock(driver_lock);
  try {
    probe.see_call(name);
    if (needs >= Needs::kInit) require(initialized, CUDA_ERROR_NOT_INITIALIZED);
    if (needs >= Needs::kContext) {
      require(current_context, CUDA_ERROR_INVALID_CONTEXT, "no context is current on this thread");
      require(current_context->references > 0, CUDA_ERROR_CONTEXT_IS_DESTROYED,
              "the current context has been released");
      current_context->raise_fault();
    }
    body(closure);
    return CUDA_SUCCESS;
  } catch (const Failure& failure) {
    return report(name, failure);
  }
}

STAND_IN_API cuInit(unsigned flags) {
  return enter<Needs::kNothing>(__func__, [&] {
    require(flags == 0, CUDA_ERROR_INVALID_VALUE, "the flags must be zero");
    if (initialized) return;
    if (const CUresult result = requested_init_result()) throw Failure{result};
    choose_order(std::getenv("SERRATE_SIM_ORDER"));
    // Host builds call back into the driver, which the program may have opened for itself alone.
    dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    initialized = true;
  });
}

STAND_IN_API cuDriverGetVersion(int* version) {
  return enter<Needs::kNothing>(__func__,
                                [&] { *version = probe.value_of(kDriverVersion, 12040); });
}

STAND_IN_API cuGetErrorName(CUresult code, const char** name) {
  *name = nullptr;
  return enter<Needs::kNothing>(__func__, [&] { *name = text_of(code).name; });
}

STAND_IN_API cuGetErrorString(CUresult code, const char** description) {
  *description = nullptr;
  return enter<Needs::kNothing>(__func__, [&] { *description = text_of(code).description; });
}

// NVRTC calls this without checking that the driver has it.
STAND_IN_API cuGetExportTable(const void** table, const void*) {
  *table = nullptr;
  return enter<Needs::kNothing>(__func__, [] { throw Failure{CUDA_ERROR_NOT_SUPPORTED}; });
}

}  // namespace stand_in
