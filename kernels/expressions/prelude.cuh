// What the one-liners of src/custom/expression.rs share. They are compiled at run time, with
// ELEMENT and RESULT defined as types, and the user's text in a file named `expression`.
#pragma once

// NVRTC has no standard headers, and lacks the builtins that they would use.
#define INFINITY __int_as_float(0x7F800000)
#define NAN __int_as_float(0x7FFFFFFF)
#define __builtin_huge_valf() INFINITY
#define __builtin_huge_val() double(INFINITY)
#define __builtin_nanf(payload) NAN

#include "load.cuh"
#include "number.cuh"

using namespace serrate;
using T = ELEMENT;
using U = RESULT;

// An element as an expression sees it: a half as a `float`, and any other as it is.
using Value = Either<Number<T>::FLOAT, Work<T>, T>;
