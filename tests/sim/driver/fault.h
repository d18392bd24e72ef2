// Turns a crash inside a kernel into an error of the launch.
#pragma once

#include "result.h"

namespace stand_in {

// Runs `body`, and throws if it crashes or calls `fault`. No destructor inside it runs then.
void catch_faults(void (*body)());

[[noreturn]] void fault(CUresult code, const char* reason);

}  // namespace stand_in
