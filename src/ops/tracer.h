#pragma once

#include <variant>

#include "compute/elementwise.h"
#include "ops/branch.h"
#include "ops/movement/region.h"
#include "ops/network/product.h"
#include "ops/plan.h"
#include "ops/reduction/reduce.h"

namespace argand {

/// What ops tell a program that is being traced. Its symbols are tensors that have a dtype and a
/// shape but no values, and an op on them gives new symbols.
///
/// Most ops reach it through `applyPlan`. The few primitives that a program's passes rearrange
/// describe themselves as plain data instead.
class Tracer {
 public:
  using Primitive = std::variant<ops::Plan, ops::Reduce, ops::Product>;

  /// The body of a loop or a branch has a tracer of its own, one deeper than that of the program
  /// around it.
  explicit Tracer(int depth) : depth_(depth) {}
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  [[nodiscard]] int depth() const { return depth_; }

  virtual Tensors add(Primitive primitive, ops::Inputs inputs,
                      const std::vector<ops::TensorType>& results) = 0;

  /// A functor on operands of one dtype, which broadcast. Without a functor, it is a conversion.
  virtual Tensor map(const compute::Elementwise* functor, ops::Inputs operands,
                     const ops::TensorType& result) = 0;

  /// As `ops::copyOf`, for a real symbol. It needs no step.
  virtual Tensor view(const Tensor& x, const Shape& shape, const compute::Layout& layout) = 0;

  /// As `ops::assemble`.
  virtual Tensor assemble(const ops::TensorType& result, std::span<const ops::Piece> pieces) = 0;

  /// As `ops::branchOn`, for a condition that is a symbol.
  virtual Tensor branchOn(const Tensor& condition, const Tensors& operands,
                          const ops::Branches& branches) = 0;

 protected:
  ~Tracer() = default;

 private:
  int depth_;
};

namespace ops {

/// The deepest tracer that has a symbol among the inputs. It is null if all of them have values, so
/// what depends only on constants is computed once, and what a loop does not change stays outside
/// it.
Tracer* tracerOf(Inputs inputs);

}  // namespace ops
}  // namespace argand
