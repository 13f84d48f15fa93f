#pragma once

#include "compute/loop_nest.h"
#include "ops/network/packed_weights.h"

namespace argand::ops {

/// A deeper product is done in parts, which a plan does not do.
inline constexpr Int kDeepestPlannedProduct = 1 << 18;

/// The shape of a product whose left operand is not transposed. Throws if the batches do not
/// broadcast.
Shape productShape(const Shape& a, const Shape& b, bool transposeB);

/// Whether a product with a transposed left operand is better done as the transpose of b' a, which
/// moves only the small `b` and the result.
bool isBetterReversed(const Shape& a, const Shape& b, bool transposeB);

/// All that is decided about a matrix product before it sees values. The operands are float32,
/// float64 or int32, not empty, and the left one is not transposed.
class MatMulPlan {
 public:
  MatMulPlan(DType dtype, const Shape& a, const Shape& b, bool transposeB);

  /// The form in which `run` takes the right operand.
  [[nodiscard]] const WeightFormat& format() const { return format_; }

  /// Only float32 takes an epilogue that does more than accumulate.
  void run(const void* a, const void* b, const compute::Epilogue& epilogue, void* out) const;

 private:
  enum class Method : std::uint8_t {
    RowByMatrix,      // streams the matrix, since each element is used once
    RowByTransposed,  // the transposed product, with the matrix on the left
    Packed,           // a shared right matrix comes packed, and one of a batch is packed in scratch
    Small,            // reads the right matrix as it lies
  };

  [[nodiscard]] Method choose(DType dtype, bool sharesRight) const;
  /// Whether a batch suits `multiplyTiny`.
  [[nodiscard]] bool isTiny(int lanes) const;

  template <class T>
  void runOne(const T* a, const T* b, const compute::Epilogue& epilogue, T* out, T* scratch) const;
  template <class T>
  void runAs(const T* a, const T* b, const compute::Epilogue& epilogue, T* out) const;

  Method method_;
  bool transposeB_;
  Index rows_, depth_,
      columns_;  // a shared right matrix has one product, with the rows of the batch
  std::optional<compute::LeftLayout> layout_;
  std::unique_ptr<compute::LoopNest> batch_;  // null if the right matrix is shared
  WeightFormat format_;
};

}  // namespace argand::ops
