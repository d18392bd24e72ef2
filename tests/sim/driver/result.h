// Result codes, and how a call fails.
#pragma once

#include <string>

namespace stand_in {

// The codes that the stand-in returns, or is likely to be told to return from cuInit.
#define STAND_IN_RESULTS(X)                                                                        \
  X(CUDA_SUCCESS, 0, "no error")                                                                   \
  X(CUDA_ERROR_INVALID_VALUE, 1, "invalid argument")                                               \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2, "out of memory")                                                  \
  X(CUDA_ERROR_NOT_INITIALIZED, 3, "initialization error")                                         \
  X(CUDA_ERROR_STUB_LIBRARY, 34, "CUDA driver is a stub library")                                  \
  X(CUDA_ERROR_DEVICE_UNAVAILABLE, 46, "CUDA-capable device(s) is/are busy or unavailable")        \
  X(CUDA_ERROR_NO_DEVICE, 100, "no CUDA-capable device is detected")                               \
  X(CUDA_ERROR_INVALID_DEVICE, 101, "invalid device ordinal")                                      \
  X(CUDA_ERROR_INVALID_CONTEXT, 201, "invalid device context")                                     \
  X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209, "no kernel image is available for execution on the device") \
  X(CUDA_ERROR_INVALID_PTX, 218, "a PTX JIT compilation failed")                                   \
  X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222,                                                       \
    "the provided PTX was compiled with an unsupported toolchain.")                                \
  X(CUDA_ERROR_INVALID_HANDLE, 400, "invalid resource handle")                                     \
  X(CUDA_ERROR_NOT_FOUND, 500, "named symbol not found")                                           \
  X(CUDA_ERROR_NOT_READY, 600, "device not ready")                                                 \
  X(CUDA_ERROR_ILLEGAL_ADDRESS, 700, "an illegal memory access was encountered")                   \
  X(CUDA_ERROR_LAUNCH_TIMEOUT, 702, "the launch timed out and was terminated")                     \
  X(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709, "context is destroyed")                                  \
  X(CUDA_ERROR_ILLEGAL_INSTRUCTION, 715, "an illegal instruction was encountered")                 \
  X(CUDA_ERROR_MISALIGNED_ADDRESS, 716, "misaligned address")                                      \
  X(CUDA_ERROR_LAUNCH_FAILED, 719, "unspecified launch failure")                                   \
  X(CUDA_ERROR_NOT_SUPPORTED, 801, "operation not supported")                                      \
  X(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803,                                                        \
    "system has unsupported display driver / cuda driver combination")                             \
  X(CUDA_ERROR_UNKNOWN, 999, "unknown error")

enum CUresult : int {
#define STAND_IN_ENUMERATOR(name, code, text) name = code,
  STAND_IN_RESULTS(STAND_IN_ENUMERATOR)
};

// Thrown to fail a call, or a piece of stream work. A reason marks a mistake in the program, and is
// printed; failures that a correct program can meet have none.
struct Failure {
  CUresult code;
  std::string reason = {};
};

inline void require(bool condition, CUresult code, const char* reason = "") {
  if (!condition) throw Failure{code, reason};
}

// Prints the reason, if there is one, and gives back the code.
CUresult report(const char* where, const Failure& failure);

}  // namespace stand_in
