#pragma once

#include <memory>

#include "compute/gemm.h"
#include "compute/split_winograd.h"
#include "core/tensor.h"

namespace argand::ops {

/// The form in which an engine reads the right operand of a product, or a convolution's filter.
///
/// Winograd's methods have three parts: the filter packed for plain sums, which they fall back on,
/// then the transformed filter, and then the measures of a WinogradCheck.
struct WeightFormat {
  enum class Kind : std::uint8_t { Gemm, Winograd, SplitWinograd };

  Kind kind = Kind::Gemm;

  /// The product that reads the first part. The default one leaves the weights as they are.
  compute::Gemm gemm{};

  /// For Winograd's methods.
  Index inputChannels = 0;

  /// For SplitWinograd.
  compute::SplitWinograd::Taps taps{};

  /// Where the second and third parts start, in floats.
  [[nodiscard]] Int transformedOffset() const { return gemm.packedBytes() / Int{sizeof(float)}; }
  [[nodiscard]] Int measuresOffset() const;

  /// The size of the packed form. It is 0 if the weights serve as they are.
  [[nodiscard]] Int bytes() const;

  /// Returns the packed form, which it writes to `room`, or else `weights` itself.
  const void* pack(const void* weights, void* room) const;
};

/// The room for one of several parts of a plan's scratch. The next part is then aligned, and a
/// loop that reads past the end of this one does not meet another thread's writes.
inline Int scratchPart(Int bytes) {
  return bytes > 0 ? roundUp(bytes + kReadSlack, kCacheLine) : 0;
}

/// A plan's weights in an engine's format. They are packed once if their values are known, and
/// otherwise at each run.
class PackedWeights {
 public:
  /// Packs the `known` weights, unless that is null, or finds them in the weight cache. They enter
  /// the cache only when they are wanted a second time, because activations and gradients are right
  /// operands too. The packed form stays valid whatever happens to the tensor or the cache.
  PackedWeights(const Tensor* known, const WeightFormat& format);

  /// Lets weights enter the cache at their first use, so that the steps of a program share them.
  static void expectReuse(const Tensor& weights);

  /// Whether it holds the packed form, so that `data` does not read the weights.
  [[nodiscard]] bool isKept() const { return packed_ != nullptr; }
  [[nodiscard]] Int keptBytes() const { return packed_ ? packed_->bytes() : 0; }
  [[nodiscard]] Int scratchBytes() const { return scratchBytes_; }

  /// The packed form for one run, given that run's weights.
  [[nodiscard]] const void* data(const void* weights, void* scratch) const {
    return packed_ ? packed_->as<void>() : format_.pack(weights, scratch);
  }

 private:
  WeightFormat format_;
  std::shared_ptr<const Block> packed_;
  Int scratchBytes_ = 0;
};

}  // namespace argand::ops
