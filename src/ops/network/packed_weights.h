#pragma once

#include <memory>

#include "compute/gemm.h"
#include "core/tensor.h"

namespace argand::ops {

/// The form in which an engine reads the right operand of a product, or a convolution's filter.
struct WeightFormat {
  enum class Kind : std::uint8_t { AsGiven, Packed, Winograd, RowWinograd };

  Kind kind = Kind::AsGiven;
  DType dtype = DType::Float32;

  /// For Winograd, that of one tap of the filter, and for RowWinograd of one row.
  compute::Packing packing{};

  /// Whether the given matrix is [columns, depth].
  bool isTransposed = false;

  /// For RowWinograd.
  Index filterRows = 0;

  /// The format for the GEMM. It is AsGiven if packing would change nothing.
  static WeightFormat forGemm(DType dtype, const compute::Packing& packing, bool isTransposed);

  /// For both kinds of Winograd: how many floats of the packed form are transformed weights. The
  /// measures of a WinogradCheck follow them.
  [[nodiscard]] Int transformedCount() const;

  /// The size of the packed form; 0 for AsGiven.
  [[nodiscard]] Int bytes() const;

  /// Returns the packed form, which it writes to `room`, or `weights` itself for AsGiven.
  const void* pack(const void* weights, void* room) const;
};

/// Weights in an engine's format. They stay valid whatever happens to the tensor or the cache.
class PackedWeights {
 public:
  /// Packs `weights`, or finds them in the weight cache. They enter the cache only when they are
  /// wanted a second time, because activations and gradients are right operands too.
  PackedWeights(const Tensor& weights, const WeightFormat& format);

  /// Lets weights enter the cache at their first use, so that the steps of a program share them.
  static void expectReuse(const Tensor& weights);

  [[nodiscard]] const void* data() const {
    return packed_ ? packed_->as<void>() : given_.as<void>();
  }

 private:
  Buffer given_;
  std::shared_ptr<const Block> packed_;
};

}  // namespace argand::ops
