// Reductions whose results are floats. The twins of src/ops/reduce/moments.rs.
#define INTEGERS_AS_F64 true
#include "common/reductions.cuh"

using namespace serrate;

REDUCTION(row_norm, Norm<ELEMENT>)
REDUCTION(row_variance, Variance<ELEMENT>)
REDUCTION(row_log_sum_exp, LogSumExp<ELEMENT>)
