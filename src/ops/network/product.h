#pragma once

#include "compute/epilogue.h"
#include "compute/window.h"
#include "ops/plan.h"

namespace argand::ops {

/// A compute::Epilogue that names its operands by their positions among a product's inputs. The
/// position of one that is absent is 0.
struct EpilogueSpec {
  struct Stage {
    int bias = 0, mean = 0, scale = 0, shift = 0;
    bool addsResidual = false;
    std::optional<float> low{}, high{};
  };
  static constexpr std::size_t kMostStages = 4;

  std::vector<Stage> stages{};
  compute::Activation activation = compute::Activation::None;
  int residual = 0, slopes = 0;

  /// Only a program has one. The pointers to its inputs follow those of `inputCount` tensors.
  std::shared_ptr<const compute::FusedLoop> chain{};
  int inputCount = 0;
};

/// A convolution or matrix product of its first two inputs, which are real and have one dtype. Its
/// result is not empty, and has the channels last. Only float32 has an epilogue.
struct Product {
  enum class Kind : std::uint8_t { Convolution, Depthwise, Matrix };

  Kind kind;
  compute::Window window{};
  bool transposeB = false;
  EpilogueSpec epilogue{};

  /// If the weights have 8 bits, the columns of the result, and otherwise 0. The inputs are then
  /// those of a ByteProductPlan.
  Index byteColumns = 0;

  /// The weights are the second input. If their values are given, the plan holds them packed, and
  /// otherwise each run packs them.
  [[nodiscard]] Plan plan(DType dtype, const Shape& left, const Shape& right,
                          const Tensor* weights) const;
};

/// Runs the product, or adds it to the program that is being traced.
Tensor applyProduct(const Product& product, Inputs inputs, Shape result);

}  // namespace argand::ops
