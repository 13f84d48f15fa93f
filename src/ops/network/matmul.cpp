#include "ops/network/matmul.h"

#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/network/matmul_plan.h"

namespace argand::ops {
namespace {

/// Real operands of one dtype, with the left one not transposed.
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
  Tensor imag = Tensor::allocate(part, shape);
  const MatMulPlan plan(part, a.shape(), b.shape(), transposeB);
  const std::array right{PackedWeights(b.plane(0), plan.format()),
                         PackedWeights(b.plane(1), plan.format())};
  const auto multiply = [&](int ofA, int ofB, Tensor& out, bool accumulates) {
    plan.run(a.data<void>(ofA), right[ofB].data(), {.accumulates = accumulates},
             out.writable<void>());
  };
  multiply(1, 1, imag, false);
  Tensor real = neg(imag);
  multiply(0, 1, imag, false);
  multiply(0, 0, real, true);
  multiply(1, 0, imag, true);
  return Tensor::fromPlanes(real, imag);
}

constexpr Int kPartDepth = 1 << 14;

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
      depth > kDeepestPlannedProduct && a.size() > 0 && b.size() > 0) {
    const Tensor product =
        multiplyInParts(widened(a, fusion.dtype()), b, transposeA, transposeB, 0, depth);
    return applyFusion(product, fusion);
  }
  if (transposeA && isBetterReversed(a.shape(), b.shape(), transposeB)) {
    const Tensor product = swapAxes(matMul(widened(b, dtype), a, !transposeB, false), -1, -2);
    return applyFusion(product, fusion);
  }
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
