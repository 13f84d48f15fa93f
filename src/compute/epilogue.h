#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/types.h"

namespace argand::compute {

/// Elementwise ops that are cheap enough to apply to sums in registers. Each is optional, and they
/// come in this order: a loop over a list of ops would cost as much as the ops do.
struct EpilogueStage {
  // These have a value for each channel. A shift needs a scale. A mean needs both, and the three
  // are then one op, batch normalisation.
  const float *bias = nullptr, *mean = nullptr, *scale = nullptr, *shift = nullptr;
  bool addsResidual = false;
  std::optional<float> low{}, high{};  // the bounds of ReLU and ReLU6
};

class FusedLoop;

/// A chain of elementwise ops that turns results into others of their size, in place. `outputs` has
/// one pointer, to the first of all results.
struct EpilogueChain {
  const FusedLoop* loop = nullptr;
  const void* const* inputs = nullptr;
  void* const* outputs = nullptr;
};

enum class Activation : std::uint8_t { None, Elu, Sigmoid, Prelu };

/// What an engine does to its finished float32 sums: the stages, the activation, and then the
/// chain. Each op rounds as it does alone, so fusing it changes no result.
struct Epilogue {
  std::span<const EpilogueStage> stages{};
  const float* residual = nullptr;  // laid out as the results are
  Activation activation = Activation::None;
  const float* slopes = nullptr;  // of Prelu, one for each channel
  const EpilogueChain* chain = nullptr;

  /// Whether the results are added to what the output holds already. Matrix products of any dtype
  /// can do this, if they have no stages.
  bool accumulates = false;

  /// Channels [first, first + count) of some pixels, which lie `stride` apart.
  struct Region {
    Index pixels, stride, first, count;
  };

  /// The epilogue of the results from element `offset` on.
  [[nodiscard]] Epilogue from(Index offset) const {
    Epilogue rest = *this;
    if (residual != nullptr) rest.residual += offset;
    return rest;
  }

  [[nodiscard]] bool isEmpty() const {
    return stages.empty() && activation == Activation::None && chain == nullptr;
  }

  /// The stage that an inner loop may apply in registers, with `applyStage`. It may be null.
  [[nodiscard]] const EpilogueStage* firstStage() const {
    return stages.empty() ? nullptr : stages.data();
  }

  /// Applies what the inner loop has left, in place. Call it while the results are still in cache.
  void finish(float* out, const Region& region, bool isFirstStageDone) const;
};

}  // namespace argand::compute
