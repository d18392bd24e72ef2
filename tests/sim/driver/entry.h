// The one way into the driver.
#pragma once

#include <type_traits>

#include "context.h"
#include "result.h"

#define STAND_IN_API extern "C" __attribute__((visibility("default"))) CUresult

namespace stand_in {

// What must hold before a call may start. Each level includes those before it.
enum class Needs { kNothing, kInit, kContext };

// Runs `body(closure)` under the driver's lock, and turns a `Failure` into its code.
CUresult dispatch(const char* name, Needs needs, void (*body)(void*), void* closure);

// Runs the body of the API call `name`. A body that takes a `Context&` gets the current context,
// which must be alive and free of faults.
template <Needs kNeeds = Needs::kInit, class Body>
CUresult enter(const char* name, Body body) {
  if constexpr (std::is_invocable_v<Body, Context&>) {
    return enter<Needs::kContext>(name, [&] { body(*current_context); });
  } else {
    return dispatch(name, kNeeds, [](void* closure) { (*static_cast<Body*>(closure))(); }, &body);
  }
}

}  // namespace stand_in
