// What the one-liners of src/custom/expression.rs share. They are compiled at run time, with
// ELEMENT and RESULT defined as types, and the user's text in a file named `expression`.
#pragma once

#include "../common/nvrtc.cuh"
// These need the definitions in nvrtc.cuh, so it comes first.
#include "../common/load.cuh"
#include "../common/number.cuh"

using namespace serrate;
using T = ELEMENT;
using U = RESULT;

// An element as an expression sees it: a half as a `float`, and any other as it is.
using Value = Either<Number<T>::FLOAT, Work<T>, T>;
