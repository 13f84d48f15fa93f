#include "ops/reduction/reduce.h"

#include <algorithm>

#include "compute/arg_max.h"
#include "compute/scan.h"
#include "compute/softmax.h"
#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/create.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/tracer.h"

namespace argand::ops {
namespace {

using compute::Reduction;

Tensor boolAsInt(const Tensor& x) { return x.dtype() == DType::Bool ? cast(x, DType::Int32) : x; }

Tensor scan(Reduction kind, const Tensor& x, Int axis, bool exclusive, bool reverse) {
  const AxisView view = viewAround(x.shape(), normalizeAxis(axis, x.rank()));
  if (x.dtype() == DType::String) refuse(x.dtype());
  const auto run = [how = compute::Scan{kind, exclusive, reverse}, dtype = x.dtype(),
                    view](const Memory& memory) {
    compute::scan(how, dtype, view, {memory.input(0, 0), memory.input(0, 1)},
                  {memory.output(0, 0), memory.output(0, 1)});
  };
  return applyPlan({x}, {x.dtype(), x.shape()}, {run});
}

Tensor reduceMiddle(Reduction kind, const Tensor& x, const AxisView& view) {
  if (isComplex(x.dtype()) && kind == Reduction::Product) {
    // This is the only reduction that mixes the planes. It takes the last of the running products.
    if (view.length == 0) return fill({view.outer, view.inner}, 1, x.dtype());
    const Tensor running =
        cumprod(x.withShape({view.outer, view.length, view.inner}), 1, false, false);
    return slice(running, {0, view.length - 1}, {});
  }
  return onEachPlane(x, [&](const Tensor& plane) {
    const Reduce primitive{kind, view};
    TensorType result{plane.dtype(), {view.outer, view.inner}};
    if (Tracer* tracer = tracerOf({plane})) return tracer->add(primitive, {plane}, {result})[0];
    return applyPlan({plane}, std::move(result), primitive.plan(plane.dtype()));
  });
}

/// It makes one pass for each run of neighbouring axes, over the result of the pass before.
Tensor reduce(Reduction kind, const Tensor& x, const Axes& axes, bool keepDims) {
  const bool needsOrder = kind == Reduction::Max || kind == Reduction::Min;
  if (x.dtype() == DType::String || (needsOrder && isComplex(x.dtype()))) refuse(x.dtype());
  const Ints reduced = axes ? normalizeAxes(*axes, x.rank()) : iota(x.rank());
  const auto isReduced = [&](Int axis) { return std::ranges::count(reduced, axis) > 0; };
  Tensor result = x;
  Shape withOnes = x.shape(), kept;
  for (int axis = 0; axis < x.rank();) {
    if (!isReduced(axis)) {
      kept.push_back(withOnes[axis++]);
      continue;
    }
    AxisView view{productOf(withOnes, 0, axis), 1, 1};
    for (; isReduced(axis); ++axis) view.length *= std::exchange(withOnes[axis], 1);
    view.inner = productOf(withOnes, axis, x.rank());
    if (view.length != 1) result = reduceMiddle(kind, result, view);
  }
  return result.withShape(std::move(keepDims ? withOnes : kept));
}

Tensor positionOfExtreme(Reduction kind, const Tensor& x, Int axis) {
  const int along = normalizeAxis(axis, x.rank());
  require(x.dim(along) > 0, "axis ", along, " of shape ", x.shape(), " is empty");
  Shape shape = x.shape();
  shape.erase(shape.begin() + along);
  if (isComplex(x.dtype()) || x.dtype() == DType::String) refuse(x.dtype());
  const Tensor values = boolAsInt(x);
  const auto run = [kind, dtype = values.dtype(),
                    view = viewAround(x.shape(), along)](const Memory& memory) {
    compute::argExtreme(kind, dtype, view, memory.input(0), memory.output<std::int32_t>());
  };
  return applyPlan({values}, {DType::Int32, std::move(shape)}, {run});
}

}  // namespace

Plan Reduce::plan(DType dtype) const {
  return {[*this, dtype](const Memory& memory) {
    compute::reduce(kind, dtype, view, memory.input(0), memory.output());
  }};
}

Tensor sum(const Tensor& x, const Axes& axes, bool keepDims) {
  return reduce(Reduction::Sum, boolAsInt(x), axes, keepDims);
}

Tensor mean(const Tensor& x, const Axes& axes, bool keepDims) {
  const Tensor total = sum(toInexact(x), axes, keepDims);
  const double count = static_cast<double>(x.size()) / static_cast<double>(total.size());
  return onEachPlane(total, [&](const Tensor& plane) { return divide(plane, count); });
}

Tensor prod(const Tensor& x, const Axes& axes, bool keepDims) {
  return reduce(Reduction::Product, boolAsInt(x), axes, keepDims);
}

Tensor max(const Tensor& x, const Axes& axes, bool keepDims) {
  return reduce(Reduction::Max, x, axes, keepDims);
}

Tensor min(const Tensor& x, const Axes& axes, bool keepDims) {
  return reduce(Reduction::Min, x, axes, keepDims);
}

Tensor all(const Tensor& x, const Axes& axes, bool keepDims) {
  requireDType(x, DType::Bool, "x");
  return min(x, axes, keepDims);
}

Tensor any(const Tensor& x, const Axes& axes, bool keepDims) {
  requireDType(x, DType::Bool, "x");
  return max(x, axes, keepDims);
}

Tensor argMax(const Tensor& x, Axis axis) { return positionOfExtreme(Reduction::Max, x, axis); }
Tensor argMin(const Tensor& x, Axis axis) { return positionOfExtreme(Reduction::Min, x, axis); }

Tensor cumsum(const Tensor& x, Axis axis, bool exclusive, bool reverse) {
  return onEachPlane(boolAsInt(x), [&](const Tensor& plane) {
    return scan(Reduction::Sum, plane, axis, exclusive, reverse);
  });
}

Tensor cumprod(const Tensor& x, Axis axis, bool exclusive, bool reverse) {
  return scan(Reduction::Product, boolAsInt(x), axis, exclusive, reverse);
}

Tensor softmax(const Tensor& logits, Int axis) {
  const Tensor rows = swapAxes(toFloat(logits), axis, -1);
  const Index length = rows.dim(-1), count = length > 0 ? rows.size() / length : 0;
  const auto run = [dtype = rows.dtype(), count, length](const Memory& memory) {
    compute::softmaxRows(dtype, count, length, memory.input(0), memory.output());
  };
  return swapAxes(applyPlan({rows}, {rows.dtype(), rows.shape()}, {run}), axis, -1);
}

}  // namespace argand::ops
