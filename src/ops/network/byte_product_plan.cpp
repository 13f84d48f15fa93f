#include "ops/network/byte_product_plan.h"

#include "core/parallel.h"
#include "ops/network/conv_plan.h"
#include "ops/network/window.h"

namespace argand::ops {

ByteProductPlan::ByteProductPlan(const Product& product, const Shape& packed)
    : padding_(product.window),
      groups_(static_cast<Index>(packed[0])),
      leftSize_(elementCount(inputShapeOf(groupWindow(), kFullRank))),
      rightSize_(elementCount(packed) / groups_),
      patches_(layoutOfPatches(groupWindow())) {
  compute::GemmProblem problem = compute::GemmProblem::ofConvolution(patches_, product.byteColumns);
  problem.hasByteWeights = true;
  gemm_ = compute::Gemm(problem);
}

compute::Window ByteProductPlan::groupWindow() const {
  compute::Window window = padding_.window();
  window.batch /= groups_;
  return window;
}

void ByteProductPlan::run(const void* left, const void* right, const compute::Epilogue& epilogue,
                          void* out, void* scratch) const {
  const float* const padded =
      padding_.apply(static_cast<const float*>(left), static_cast<float*>(scratch));
  const Index outSize = std::ssize(patches_.rowOffsets()) * gemm_.columns();
  const auto multiply = [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      gemm_.run({padded + i * leftSize_, patches_.rowOffsets(), patches_.runs(),
                 static_cast<const std::int32_t*>(right) + i * rightSize_,
                 static_cast<std::int32_t*>(out) + i * outSize, epilogue.from(i * outSize)});
    }
  };
  if (groups_ == 1) return multiply(0, 1);
  parallelFor(groups_, 0.15 * outSize * gemm_.depth() + 100, multiply);
}

}  // namespace argand::ops
