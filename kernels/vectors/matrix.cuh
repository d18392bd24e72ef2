// A rectangle, as the kernels on rows of vectors take it. The twin of src/ops/vectors/matrix.rs.
#pragma once
#include "../common/pack.cuh"

namespace serrate {

template <class T>
struct Matrix {
  T* base;  // null if there is none
  u64 pitch_bytes;

  INLINE T* row(u64 row) const { return offset_bytes(base, row * pitch_bytes); }
};

// A matrix from some row and column on. Its pitch must fit 32 bits, so that finding a row is one
// instruction. The `asm` hides how the fields were made, or the compiler would work them out again
// at each use.
template <class T>
class NearRows {
 public:
  INLINE NearRows(const Matrix<T>& matrix, u64 first_row, u64 column)
      : origin(matrix.row(first_row) + column), pitch_bytes(matrix.pitch_bytes) {
#ifdef __CUDA_ARCH__
    asm volatile("" : "+l"(origin), "+r"(pitch_bytes));
#endif
  }

  INLINE T* operator[](u32 row) const { return offset_bytes(origin, u64(row) * pitch_bytes); }

 private:
  T* origin;
  u32 pitch_bytes;
};

}  // namespace serrate
