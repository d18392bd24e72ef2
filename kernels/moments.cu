// Reductions whose results are floats. The twins of src/ops/reduce/moments.rs.
#include "common/reductions.cuh"

using namespace serrate;

REDUCTION(row_norm, Norm<ELEMENT>)
REDUCTION(row_variance, Variance<ELEMENT>)
