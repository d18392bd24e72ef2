// Describes a module's kernels to the driver. A kernel's own C++ type says how to unpack the
// arguments of a launch.
#pragma once

#include "../abi.h"

namespace stand_in {

// Defined by shared.ld.
extern "C" __attribute__((visibility("hidden"))) char stand_in_shared_begin[],
    stand_in_shared_end[];

template <class Entry>
struct Signature;

template <class... Parameters>
struct Signature<void(Parameters...)> {
  using Entry = void(Parameters...);

  static constexpr unsigned kSizes[] = {sizeof(Parameters)..., 0};

  // A constructor, because only arguments in braces are evaluated from left to right.
  Signature(Entry* entry, const Parameters*... arguments) { entry(*arguments...); }

  static void call(void (*entry)(), [[maybe_unused]] void* const* arguments) {
    Signature{reinterpret_cast<Entry*>(entry), static_cast<const Parameters*>(*arguments++)...};
  }
};

constexpr unsigned first_bound(unsigned threads = 0, unsigned = 0) { return threads; }

}  // namespace stand_in

#define STAND_IN_KERNEL(name, ...)                                                           \
  {#name, reinterpret_cast<void (*)()>(::name), stand_in::Signature<decltype(::name)>::call, \
   stand_in::Signature<decltype(::name)>::kSizes, stand_in::first_bound(__VA_ARGS__)},

#define STAND_IN_IMAGE(kernels)                                                              \
  static const stand_in::Kernel stand_in_kernels[] = {kernels{}};                            \
  const stand_in::Image stand_in::stand_in_image = {stand_in_kernels, stand_in_shared_begin, \
                                                    stand_in_shared_end};
