#include "ops/elementwise/functors.h"
#include "program/lowering.h"

namespace argand::program::lower {
namespace {

using compute::Reduction;

template <class Body>
Value onEachPart(const Value& x, const Body& body) {
  if (!isComplex(x.dtype)) return body(x);
  const Value real = body(x.part(0));
  return joinParts(real, body(x.part(1)));
}

Value reduce(Reduction kind, Builder& to, const Value& x, const ops::Axes& axes, bool keepDims) {
  const ops::ReductionPlan plan = ops::planReduction(x.shape, axes, keepDims);
  return onEachPart(x, [&](Value part) {
    for (const AxisView& view : plan.passes)
      part = to.add(Reduce{kind, view}, {part}, part.dtype, {view.outer, view.inner});
    return part.withShape(plan.shape);
  });
}

}  // namespace

OptionalValue sum(Builder& to, const Value& x, const ops::Axes& axes, bool keepDims) {
  return reduce(Reduction::Sum, to, to.cast(x, promote(x.dtype, DType::Int32)), axes, keepDims);
}

OptionalValue mean(Builder& to, const Value& x, const ops::Axes& axes, bool keepDims) {
  const Value total =
      reduce(Reduction::Sum, to, to.cast(x, promote(x.dtype, DType::Float32)), axes, keepDims);
  const double count = static_cast<double>(x.size()) / static_cast<double>(total.size());
  return onEachPart(
      total, [&](const Value& part) { return to.map(ops::kFunctors.divide, {part, count}); });
}

OptionalValue max(Builder& to, const Value& x, const ops::Axes& axes, bool keepDims) {
  return reduce(Reduction::Max, to, x, axes, keepDims);
}

OptionalValue min(Builder& to, const Value& x, const ops::Axes& axes, bool keepDims) {
  return reduce(Reduction::Min, to, x, axes, keepDims);
}

}  // namespace argand::program::lower
