#include "ops/network/matmul.h"

#include "compute/negate.h"
#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/network/matmul_plan.h"

namespace argand::ops {
namespace {

/// The product of real operands of one dtype, of which the left one is not transposed.
Tensor multiplyReal(const Tensor& a, const Tensor& b, bool transposeB, const Fusion& fusion) {
  Shape shape = productShape(a.shape(), b.shape(), transposeB);
  if (a.dim(-1) == 0 || elementCount(shape) == 0)
    return applyFusion(Tensor::zeros(a.dtype(), shape), fusion);
  return fusedProduct({.kind = Product::Kind::Matrix, .transposeB = transposeB}, a, b,
                      std::move(shape), fusion);
}

/// The same for complex operands that are not empty. Each part of the result takes two products.
Tensor multiplyComplex(const Tensor& a, const Tensor& b, bool transposeB) {
  const DType part = realOf(a.dtype());
  const Shape shape = productShape(a.shape(), b.shape(), transposeB);
  const auto engine = std::make_shared<const MatMulPlan>(part, a.shape(), b.shape(), transposeB);
  const auto pack = [&](const Tensor& plane) {
    return PackedWeights(b.hasValues() ? &plane : nullptr, engine->format());
  };
  const std::array right{pack(b.plane(0)), pack(b.plane(1))};
  const auto run = [engine, right, part, size = elementCount(shape)](const Memory& memory) {
    // With each plane of `b`, one product goes to the real part and one to the imaginary part.
    for (const int ofB : {1, 0}) {
      const void* weights = right[ofB].data(memory.input(1, ofB), memory.scratch);
      for (const int ofA : {0, 1}) {
        engine->run(memory.input(0, ofA), weights, {.accumulates = ofB == 0},
                    memory.output(0, ofA == ofB ? 0 : 1));
      }
      if (ofB == 1) compute::negate(part, size, memory.output(0, 0));
    }
  };
  return applyPlan({a, b}, {a.dtype(), shape},
                   {run, right[0].scratchBytes(), 2 * right[0].keptBytes(),
                    right[0].isKept() ? std::optional(1) : std::nullopt});
}

/// Whether a product with a transposed left operand is better done as the transpose of b' a, which
/// moves only the small `b` and the result.
bool isBetterReversed(const Tensor& a, const Tensor& b, bool transposeB) {
  const Int columns = b.dim(transposeB ? -2 : -1);
  return columns > 0 && 8 * columns <= std::min(a.dim(-2), a.dim(-1));
}

// A product that is deeper than the first is done in parts no deeper than the second.
constexpr Int kDeepestWholeProduct = 1 << 18, kPartDepth = 1 << 14;

/// Sums the products of parts of the depth, pairwise. Done at once, a very deep product would copy
/// whole operands for a small result, and its sums would drift.
Tensor multiplyInParts(const Tensor& a, const Tensor& b, bool transposeA, bool transposeB,
                       Int begin, Int end) {
  if (end - begin <= kPartDepth) {
    return matMul(sliceAlong(a, a.rank() - (transposeA ? 2 : 1), begin, end),
                  sliceAlong(b, b.rank() - (transposeB ? 1 : 2), begin, end), transposeA,
                  transposeB);
  }
  const Int middle = (begin + end) / 2;
  return add(multiplyInParts(a, b, transposeA, transposeB, begin, middle),
             multiplyInParts(a, b, transposeA, transposeB, middle, end));
}

}  // namespace

Tensor matMul(const Tensor& a, const Tensor& b, bool transposeA, bool transposeB) {
  return fusedMatMul(a, b, transposeA, transposeB, {});
}

Tensor fusedMatMul(const Tensor& a, const Tensor& b, bool transposeA, bool transposeB,
                   const Fusion& fusion) {
  requireMinRank(a, 2, "a");
  requireMinRank(b, 2, "b");
  require(a.dim(transposeA ? -2 : -1) == b.dim(transposeB ? -1 : -2),
          "the inner dimensions of shapes ", a.shape(), " and ", b.shape(),
          " must match, with transposeA=", transposeA, " and transposeB=", transposeB);
  const DType dtype = promote(promote(a.dtype(), b.dtype()), promote(fusion.dtype(), DType::Int32));
  if (const Int depth = a.dim(transposeA ? -2 : -1);
      depth > kDeepestWholeProduct && a.size() > 0 && b.size() > 0) {
    const Tensor product =
        multiplyInParts(widened(a, fusion.dtype()), b, transposeA, transposeB, 0, depth);
    return applyFusion(product, fusion);
  }
  if (transposeA && isBetterReversed(a, b, transposeB)) {
    const Tensor product = swapAxes(matMul(widened(b, dtype), a, !transposeB, false), -1, -2);
    return applyFusion(product, fusion);
  }
  if (!transposeA && a.dtype() == dtype && b.dtype() == dtype && !isComplex(dtype))
    return multiplyReal(a, b, transposeB, fusion);
  const Tensor left = widened(transposeA ? swapAxes(a, -1, -2) : a, dtype);
  const Tensor right = widened(b, dtype);
  if (!isComplex(dtype)) return multiplyReal(left, right, transposeB, fusion);

  const bool areBothComplex = isComplex(a.dtype()) && isComplex(b.dtype());
  const Tensor product = areBothComplex && a.size() > 0 && b.size() > 0
                             ? multiplyComplex(left, right, transposeB)
                             : bilinear(left, right, [&](const Tensor& x, const Tensor& y) {
                                 return multiplyReal(x, y, transposeB, {});
                               });
  return applyFusion(product, fusion);
}

}  // namespace argand::ops
