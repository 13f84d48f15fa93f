#include "ops/network/matmul.h"

#include "compute/gemv.h"
#include "compute/loop_nest.h"
#include "core/error.h"
#include "core/parallel.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/network/packed_weights.h"

namespace argand::ops {
namespace {

Shape batchOf(const Tensor& x) { return subrange(x.shape(), 0, x.rank() - 2); }

/// Each product packs its own right matrix, in the scratch of the thread that does it.
template <class T>
void multiplyEach(const Tensor& a, const Tensor& b, bool transposeB,
                  const compute::Epilogue& epilogue, Tensor& out) {
  const Index rows = out.dim(-2), depth = a.dim(-1), columns = out.dim(-1);
  const Shape batch = batchOf(out);
  const compute::LoopNest nest(
      batch, std::array{broadcastStrides(batchOf(a), batch), broadcastStrides(batchOf(b), batch)});
  const compute::LeftLayout layout(rows, depth);
  const auto packing = compute::Packing::choose(layout, columns);
  const double cycles = (0.15 * rows + 0.5) * depth * columns + 100;
  parallelFor<T>(nest.steps(), cycles, packing.count<T>(), [&](Index begin, Index end, T* packed) {
    for (Index i = begin; i < end; ++i) {
      const auto which = nest.offsetsAt(i);
      compute::pack<T>(
          packing, packing.sourceAt(b.data<T>() + which[1] * depth * columns, transposeB), packed);
      compute::gemm<T>({a.data<T>() + which[0] * rows * depth, layout.rowOffsets(), layout.runs(),
                        packed, packing, out.writable<T>() + i * rows * columns, epilogue});
    }
  });
}

/// Real operands of one dtype, with the left one not transposed.
Tensor multiplyReal(const Tensor& a, const Tensor& b, bool transposeB, const Fusion& fusion) {
  const Index depth = a.dim(-1), columns = b.dim(transposeB ? -2 : -1);
  const Shape shape = joined(broadcastShapes(batchOf(a), batchOf(b)), {a.dim(-2), columns});
  if (depth == 0 || elementCount(shape) == 0) {
    return FusionPlan(fusion, columns, false).finish(Tensor::zeros(a.dtype(), shape));
  }
  Tensor out = Tensor::allocate(a.dtype(), shape);
  const Index rows = out.size() / columns;
  const bool sharesRight = b.size() == depth * columns;
  const bool isVector = rows == 1 && isFloat(a.dtype()) && columns >= 16;
  const FusionPlan plan(fusion, columns, a.dtype() == DType::Float32 && !isVector);

  if (isVector && transposeB) {
    multiplyPacked(b, {columns, depth}, a, false, {}, out);
  } else if (isVector) {
    dispatchFloat(a.dtype(), [&]<class T> {
      compute::multiplyVectors<T>({1, depth, columns}, {a.data<T>(), 0}, {b.data<T>(), 0}, columns,
                                  out.writable<T>());
    });
  } else if (sharesRight) {
    multiplyPacked(a, {rows, depth}, b, transposeB, plan.epilogue(), out);
  } else {
    dispatchNumber(a.dtype(),
                   [&]<class T> { multiplyEach<T>(a, b, transposeB, plan.epilogue(), out); });
  }
  return plan.finish(out);
}

// A deeper product is done in parts of kPartDepth.
constexpr Int kDeepestAtOnce = 1 << 18;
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
      depth > kDeepestAtOnce && a.size() > 0 && b.size() > 0) {
    const Tensor product =
        multiplyInParts(widened(a, fusion.dtype()), b, transposeA, transposeB, 0, depth);
    return FusionPlan(fusion, product.dim(-1), false).finish(product);
  }
  const Tensor left = widened(transposeA ? swapAxes(a, -1, -2) : a, dtype);
  const Tensor right = widened(b, dtype);
  if (!isComplex(dtype)) return multiplyReal(left, right, transposeB, fusion);

  const Tensor product = bilinear(left, right, [&](const Tensor& x, const Tensor& y) {
    return multiplyReal(x, y, transposeB, {});
  });
  return FusionPlan(fusion, product.dim(-1), false).finish(product);
}

}  // namespace argand::ops
