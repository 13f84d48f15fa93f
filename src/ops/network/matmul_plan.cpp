#include "ops/network/matmul_plan.h"

#include "compute/gemv.h"
#include "compute/small_product.h"
#include "core/parallel.h"

namespace argand::ops {
namespace {

// A narrower matrix does not fill the vectors that stream it.
constexpr Index kLeastStreamedColumns = 16;

// A product with more steps of four rows by one vector repays packing its right matrix.
constexpr Int kMostSmallSteps = 200;

Shape batchOf(const Shape& shape) { return subrange(shape, 0, std::ssize(shape) - 2); }
Int rowsOf(const Shape& shape) { return shape[shape.size() - 2]; }

}  // namespace

Shape productShape(const Shape& a, const Shape& b, bool transposeB) {
  return joined(broadcastShapes(batchOf(a), batchOf(b)),
                {rowsOf(a), transposeB ? rowsOf(b) : b.back()});
}

bool isBetterReversed(const Shape& a, const Shape& b, bool transposeB) {
  const Int columns = transposeB ? rowsOf(b) : b.back();
  return columns > 0 && 8 * columns <= std::min(rowsOf(a), a.back());
}

MatMulPlan::Method MatMulPlan::choose(DType dtype, bool sharesRight) const {
  if (!isFloat(dtype)) return Method::Packed;
  const Int vectors = ceilDiv(Int{columns_} * planeElementBytes(dtype), 16);
  if (!sharesRight && ceilDiv(rows_, 4) * vectors <= kMostSmallSteps / depth_) return Method::Small;
  if (rows_ > 1 || columns_ < kLeastStreamedColumns) return Method::Packed;
  return transposeB_ ? Method::RowByTransposed : Method::RowByMatrix;
}

bool MatMulPlan::isTiny(int lanes) const {
  return columns_ <= lanes && rows_ * depth_ <= compute::TinyProducts::kMostElements &&
         batch_->loops().size() == 1;
}

MatMulPlan::MatMulPlan(DType dtype, const Shape& a, const Shape& b, bool transposeB)
    : transposeB_(transposeB),
      rows_(rowsOf(a)),
      depth_(a.back()),
      columns_(transposeB ? rowsOf(b) : b.back()) {
  const bool sharesRight = productOf(b, 0, std::ssize(b) - 2) == 1;
  if (sharesRight) {
    rows_ = productOf(a, 0, std::ssize(a) - 1);
  } else {
    const Shape batch = broadcastShapes(batchOf(a), batchOf(b));
    batch_ = std::make_unique<compute::LoopNest>(
        batch,
        std::array{broadcastStrides(batchOf(a), batch), broadcastStrides(batchOf(b), batch)});
  }
  method_ = choose(dtype, sharesRight);
  format_.dtype = dtype;
  switch (method_) {
    case Method::RowByMatrix:
      break;
    case Method::RowByTransposed:
      layout_.emplace(columns_, depth_);
      format_.packing = {depth_, 1, true};
      break;
    case Method::Small:
      layout_.emplace(rows_, depth_);
      format_.packing = {depth_, columns_, false};
      break;
    case Method::Packed:
      format_.packing = compute::Packing::choose(layout_.emplace(rows_, depth_), columns_);
      if (sharesRight) format_ = WeightFormat::forGemm(dtype, format_.packing, transposeB);
  }
}

template <class T>
void MatMulPlan::runOne(const T* a, const T* b, const compute::Epilogue& epilogue, T* out,
                        T* scratch) const {
  const compute::Packing& packing = format_.packing;
  if (method_ == Method::Packed) {
    if (batch_) compute::pack<T>(packing, packing.sourceAt(b, transposeB_), scratch);
    return compute::gemm<T>(
        {a, layout_->rowOffsets(), layout_->runs(), batch_ ? scratch : b, packing, out, epilogue});
  }
  if constexpr (std::floating_point<T>) {
    if (method_ == Method::Small) {
      const bool isInOrder = !transposeB_ || columns_ == 1;
      if (!isInOrder)
        compute::copyMatrix(sizeof(T), depth_, columns_, {scratch, columns_, 1}, {b, 1, depth_});
      return compute::multiplySmall<T>({a, layout_->rowOffsets(), layout_->runs(),
                                        isInOrder ? b : scratch, packing, out, epilogue},
                                       columns_, 0, rows_);
    }
    if (method_ == Method::RowByTransposed) {
      compute::gemm<T>({b,
                        layout_->rowOffsets(),
                        layout_->runs(),
                        a,
                        packing,
                        out,
                        {.accumulates = epilogue.accumulates}});
    } else {
      compute::multiplyVectors<T>({1, depth_, columns_, epilogue.accumulates}, {a, 0}, {b, 0},
                                  columns_, out);
    }
    if constexpr (std::same_as<T, float>) epilogue.applyTo(out, {1, columns_, 0, columns_});
  }
}

template <class T>
void MatMulPlan::runAs(const T* a, const T* b, const compute::Epilogue& epilogue, T* out) const {
  if (!batch_) return runOne<T>(a, b, epilogue, out, nullptr);
  if constexpr (std::floating_point<T>) {
    if (isTiny(simd::kLanes<T>) && epilogue.isOnlySum()) {
      const auto steps = batch_->offsetsAt(1);
      const Index leftStep = steps[0] * rows_ * depth_, rightStep = steps[1] * depth_ * columns_;
      return parallelFor(batch_->steps(), 2.0 * rows_ * depth_ + 10, [&](Index begin, Index end) {
        compute::multiplyTiny<T>({end - begin, rows_, depth_, columns_, transposeB_ && columns_ > 1,
                                  epilogue.accumulates},
                                 {a + begin * leftStep, leftStep},
                                 {b + begin * rightStep, rightStep},
                                 out + begin * rows_ * columns_);
      });
    }
  }
  const double cycles = (0.15 * rows_ + 0.5) * depth_ * columns_ + 100;
  const Int scratchCount = layout_ ? format_.packing.count<T>() : 0;
  parallelFor<T>(batch_->steps(), cycles, scratchCount, [&](Index begin, Index end, T* scratch) {
    for (Index i = begin; i < end; ++i) {
      const auto which = batch_->offsetsAt(i);
      const Index done = i * rows_ * columns_;
      runOne(a + which[0] * rows_ * depth_, b + which[1] * depth_ * columns_, epilogue.from(done),
             out + done, scratch);
    }
  });
}

void MatMulPlan::run(const void* a, const void* b, const compute::Epilogue& epilogue,
                     void* out) const {
  dispatchNumber(format_.dtype, [&]<class T> {
    runAs(static_cast<const T*>(a), static_cast<const T*>(b), epilogue, static_cast<T*>(out));
  });
}

}  // namespace argand::ops
