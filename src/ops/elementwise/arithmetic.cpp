#include "ops/elementwise/arithmetic.h"

#include "compute/functors/activation.h"
#include "compute/functors/arithmetic.h"
#include "compute/functors/logic.h"
#include "core/error.h"

namespace argand::ops {
namespace {

template <class Functor, class... Operands>
Tensor apply(const Operands&... operands) {
  return mapElements(compute::kElementwise<Functor>, std::array{TensorOrNumber(operands)...});
}

[[gnu::noinline]] Tensor applyBinary(const compute::Elementwise& functor, const Tensor& a,
                                     const TensorOrNumber& b) {
  return mapElements(functor, std::array<TensorOrNumber, 2>{a, b});
}

TensorOrNumber orElse(const OptionalTensor& x, double fallback) {
  return x ? TensorOrNumber(*x) : TensorOrNumber(fallback);
}

using compute::kElementwise;

}  // namespace

Tensor add(const Tensor& a, const TensorOrNumber& b) {
  return applyBinary(kElementwise<compute::Add>, a, b);
}

Tensor sub(const Tensor& a, const TensorOrNumber& b) {
  return applyBinary(kElementwise<compute::Sub>, a, b);
}

Tensor multiply(const Tensor& a, const TensorOrNumber& b) {
  return applyBinary(kElementwise<compute::Multiply>, a, b);
}

Tensor divide(const Tensor& a, const TensorOrNumber& b) {
  return applyBinary(kElementwise<compute::Divide>, a, b);
}

Tensor maximum(const Tensor& a, const TensorOrNumber& b) {
  return applyBinary(kElementwise<compute::Maximum>, a, b);
}

Tensor pow(const Tensor& base, const TensorOrNumber& exponent) {
  // Squares are most powers in losses and norms, and a product gives the same rounded value.
  const Tensor* given = std::get_if<Tensor>(&exponent);
  const bool squares = given != nullptr && given->rank() == 0 && base.dtype() == DType::Float32 &&
                       given->dtype() == DType::Float32 && *given->data<float>() == 2;
  return squares ? multiply(base, base) : applyBinary(kElementwise<compute::Pow>, base, exponent);
}

Tensor neg(const Tensor& x) { return apply<compute::Neg>(x); }

Tensor abs(const Tensor& x) { return apply<compute::Abs>(x); }
Tensor round(const Tensor& x) { return apply<compute::Round>(x); }
Tensor isFinite(const Tensor& x) { return apply<compute::IsFinite>(x); }

Tensor activate(const Tensor& x, compute::Activation activation, const OptionalTensor& slopes) {
  using enum compute::Activation;
  switch (activation) {
    case Linear:
      return x;
    case Relu:
      return apply<compute::Relu>(x);
    case Relu6:
      return apply<compute::Relu6>(x);
    case Elu:
      return apply<compute::Elu>(x);
    case Sigmoid:
      return apply<compute::Sigmoid>(x);
    case Prelu:
      return applyBinary(kElementwise<compute::Prelu>, x, *slopes);
  }
  __builtin_unreachable();
}

Tensor addN(const Tensors& terms) {
  require(!terms.empty(), "needs at least one tensor");
  Tensor total = terms[0];
  if (total.dtype() == DType::String) refuse(total.dtype());
  for (const Tensor& term : terms) total = widened(total, term.dtype());
  for (const Tensor& term : std::span(terms).subspan(1)) {
    requireShape(term, total.shape(), "every term");
    total = add(total, term);
  }
  return total;
}

Tensor select(const Tensor& condition, const Tensor& a, const Tensor& b) {
  requireDType(condition, DType::Bool, "condition");
  return apply<compute::Select>(condition, a, b);
}

Tensor batchNorm(const Tensor& x, const Tensor& mean, const Tensor& variance,
                 const OptionalTensor& scale, const OptionalTensor& offset,
                 std::optional<double> epsilon) {
  const DType dtype = promote(promote(x.dtype(), mean.dtype()), offset.value_or(x).dtype());
  const Tensor gain = apply<compute::NormalizationGain>(orElse(scale, 1), widened(variance, dtype),
                                                        epsilon.value_or(0.001));
  Tensor result = apply<compute::Normalize>(x, mean, gain, orElse(offset, 0));
  require(result.size() == x.size(), "the statistics must broadcast to the input's shape ",
          x.shape());
  return result.withShape(x.shape());
}

}  // namespace argand::ops
