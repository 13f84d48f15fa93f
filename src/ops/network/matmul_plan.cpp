#include "ops/network/matmul_plan.h"

#include "compute/gemv.h"
#include "core/parallel.h"

namespace argand::ops {
namespace {

// A narrower matrix does not fill the vectors that stream it.
constexpr Index kLeastStreamedColumns = 16;

Shape batchOf(const Shape& shape) { return subrange(shape, 0, std::ssize(shape) - 2); }
Int rowsOf(const Shape& shape) { return shape[shape.size() - 2]; }

}  // namespace

Shape productShape(const Shape& a, const Shape& b, bool transposeB) {
  return joined(broadcastShapes(batchOf(a), batchOf(b)),
                {rowsOf(a), transposeB ? rowsOf(b) : b.back()});
}

MatMulPlan::Method MatMulPlan::choose(DType dtype, Int rows, Index columns, bool sharesRight,
                                      bool transposeB) {
  if (!sharesRight) return Method::Batched;
  if (rows > 1 || !isFloat(dtype) || columns < kLeastStreamedColumns) return Method::SharedRight;
  return transposeB ? Method::RowByTransposed : Method::RowByMatrix;
}

MatMulPlan::MatMulPlan(DType dtype, const Shape& a, const Shape& b, bool transposeB)
    : transposeB_(transposeB),
      rows_(rowsOf(a)),
      depth_(a.back()),
      columns_(transposeB ? rowsOf(b) : b.back()) {
  const Index allRows = productOf(a, 0, std::ssize(a) - 1);
  method_ = choose(dtype, allRows, columns_, productOf(b, 0, std::ssize(b) - 2) == 1, transposeB);
  format_.dtype = dtype;
  switch (method_) {
    case Method::RowByMatrix:
      break;
    case Method::RowByTransposed:
      layout_.emplace(columns_, depth_);
      format_.packing = {depth_, 1, true};
      break;
    case Method::SharedRight:
      layout_.emplace(allRows, depth_);
      format_ =
          WeightFormat::forGemm(dtype, compute::Packing::choose(*layout_, columns_), transposeB);
      break;
    case Method::Batched: {
      const Shape batch = broadcastShapes(batchOf(a), batchOf(b));
      batch_ = std::make_unique<compute::LoopNest>(
          batch,
          std::array{broadcastStrides(batchOf(a), batch), broadcastStrides(batchOf(b), batch)});
      layout_.emplace(rows_, depth_);
      format_.packing = compute::Packing::choose(*layout_, columns_);
    }
  }
}

template <class T>
void MatMulPlan::runBatched(const T* a, const T* b, const compute::Epilogue& epilogue,
                            T* out) const {
  const compute::Packing& packing = format_.packing;
  const double cycles = (0.15 * rows_ + 0.5) * depth_ * columns_ + 100;
  parallelFor<T>(
      batch_->steps(), cycles, packing.count<T>(), [&](Index begin, Index end, T* packed) {
        for (Index i = begin; i < end; ++i) {
          const auto which = batch_->offsetsAt(i);
          const Index done = i * rows_ * columns_;
          compute::pack<T>(packing, packing.sourceAt(b + which[1] * depth_ * columns_, transposeB_),
                           packed);
          compute::gemm<T>({a + which[0] * rows_ * depth_, layout_->rowOffsets(), layout_->runs(),
                            packed, packing, out + done, epilogue.from(done)});
        }
      });
}

template <class T>
void MatMulPlan::runAs(const T* a, const T* b, const compute::Epilogue& epilogue, T* out) const {
  switch (method_) {
    case Method::SharedRight:
      return compute::gemm<T>(
          {a, layout_->rowOffsets(), layout_->runs(), b, format_.packing, out, epilogue});
    case Method::Batched:
      return runBatched(a, b, epilogue, out);
    case Method::RowByTransposed:
      compute::gemm<T>({b, layout_->rowOffsets(), layout_->runs(), a, format_.packing, out, {}});
      break;
    case Method::RowByMatrix:
      if constexpr (std::floating_point<T>)
        compute::multiplyVectors<T>({1, depth_, columns_}, {a, 0}, {b, 0}, columns_, out);
  }
  if constexpr (std::same_as<T, float>) epilogue.applyTo(out, columns_);
}

void MatMulPlan::run(const void* a, const void* b, const compute::Epilogue& epilogue,
                     void* out) const {
  dispatchNumber(format_.dtype, [&]<class T> {
    runAs(static_cast<const T*>(a), static_cast<const T*>(b), epilogue, static_cast<T*>(out));
  });
}

}  // namespace argand::ops
