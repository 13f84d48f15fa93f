#include "ops/network/matmul_plan.h"

namespace argand::ops {
namespace {

Shape batchOf(const Shape& shape) { return subrange(shape, 0, std::ssize(shape) - 2); }
Int rowsOf(const Shape& shape) { return shape[shape.size() - 2]; }
bool isOneMatrix(const Shape& shape) { return productOf(shape, 0, std::ssize(shape) - 2) == 1; }

}  // namespace

Shape productShape(const Shape& a, const Shape& b, bool transposeB) {
  return joined(broadcastShapes(batchOf(a), batchOf(b)),
                {rowsOf(a), transposeB ? rowsOf(b) : b.back()});
}

MatMulPlan::MatMulPlan(DType dtype, const Shape& a, const Shape& b, bool transposeB)
    : rows_(isOneMatrix(b) ? productOf(a, 0, std::ssize(a) - 1) : static_cast<Index>(rowsOf(a))),
      layout_(rows_, a.back()) {
  using Kind = compute::GemmProblem::Kind;
  Kind kind = Kind::Matrix;
  if (!isOneMatrix(b)) {
    const Shape batch = broadcastShapes(batchOf(a), batchOf(b));
    batch_ = std::make_unique<compute::LoopNest>(
        batch,
        std::array{broadcastStrides(batchOf(a), batch), broadcastStrides(batchOf(b), batch)});
    kind = batch_->loops().size() == 1 ? Kind::EvenBatch : Kind::Batch;
  }
  gemm_ = compute::Gemm({kind, dtype, rows_, static_cast<Index>(a.back()),
                         static_cast<Index>(transposeB ? rowsOf(b) : b.back()),
                         static_cast<Index>(layout_.runs().size()), transposeB});
}

void MatMulPlan::run(const void* a, const void* b, const compute::Epilogue& epilogue,
                     void* out) const {
  const compute::GemmOperands operands{a, layout_.rowOffsets(), layout_.runs(), b, out, epilogue};
  batch_ ? gemm_.runBatch(operands, *batch_) : gemm_.run(operands);
}

}  // namespace argand::ops
