// NVRTC has no standard headers, and lacks the builtins that they would use.
#pragma once

#define INFINITY __int_as_float(0x7F800000)
#define NAN __int_as_float(0x7FFFFFFF)
#define __builtin_huge_valf() INFINITY
#define __builtin_huge_val() double(INFINITY)
#define __builtin_nanf(payload) NAN
