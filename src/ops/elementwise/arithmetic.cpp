#include "ops/elementwise/arithmetic.h"

#include "core/error.h"
#include "ops/elementwise/functors.h"
#include "ops/value_check.h"

namespace argand::ops {
namespace {

constexpr double kDefaultEpsilon = 0.001;

template <class... Operands>
Tensor apply(const compute::Elementwise& functor, const Operands&... operands) {
  return mapElements(functor, std::array{TensorOrNumber(operands)...});
}

[[gnu::noinline]] Tensor applyBinary(const compute::Elementwise& functor, const Tensor& a,
                                     const TensorOrNumber& b) {
  return apply(functor, a, b);
}

TensorOrNumber orElse(const OptionalTensor& x, double fallback) {
  return x ? TensorOrNumber(*x) : TensorOrNumber(fallback);
}

/// Such a power is an integer, so its exponents are checked for their sign.
bool isWholePower(DType base, DType exponent) {
  return exponent == DType::Int32 && (base == DType::Int32 || base == DType::Bool);
}

/// Whether the exponent is one real number that leaves the dtype of the base as it is.
bool isScalarPower(DType base, const Tensor& exponent) {
  const DType given = exponent.dtype();
  const bool isRealNumber = exponent.rank() == 0 && (isFloat(given) || isInteger(given));
  return isRealNumber && isInexact(base) && promote(base, given) == base;
}

/// The usual exponents have faster functors, which may round differently from the general one. So
/// where the exponent is a symbol, each replay makes the choice that an eager call would.
Tensor scalarPower(const Tensor& base, const Tensor& exponent) {
  const DType dtype = base.dtype();
  if (exponent.hasValues()) {
    const auto* functor = constantPowerFunctor(dtype, *toDoubles(exponent).data<double>());
    return functor != nullptr ? apply(*functor, base) : applyBinary(kFunctors.pow, base, exponent);
  }
  const auto run = [dtype, count = base.size()](const Memory& memory) {
    const double value = isDouble(dtype) ? *memory.input<double>(1) : *memory.input<float>(1);
    const auto* functor = constantPowerFunctor(dtype, value);
    compute::runWithScalar((functor != nullptr ? *functor : kFunctors.pow).loopFor(dtype), count,
                           {memory.input<std::byte>(0, 0), memory.input<std::byte>(0, 1)},
                           {memory.input<std::byte>(1, 0), memory.input<std::byte>(1, 1)},
                           {memory.output<std::byte>(0, 0), memory.output<std::byte>(0, 1)});
  };
  return applyPlan({base, cast(exponent, dtype)}, {dtype, base.shape()}, {run});
}

}  // namespace

Tensor add(const Tensor& a, const TensorOrNumber& b) { return applyBinary(kFunctors.add, a, b); }

Tensor sub(const Tensor& a, const TensorOrNumber& b) { return applyBinary(kFunctors.sub, a, b); }

Tensor multiply(const Tensor& a, const TensorOrNumber& b) {
  return applyBinary(kFunctors.multiply, a, b);
}

Tensor divide(const Tensor& a, const TensorOrNumber& b) {
  return applyBinary(kFunctors.divide, a, b);
}

Tensor maximum(const Tensor& a, const TensorOrNumber& b) {
  return applyBinary(kFunctors.maximum, a, b);
}

Tensor pow(const Tensor& base, const TensorOrNumber& exponent) {
  const Tensor* given = std::get_if<Tensor>(&exponent);
  if (given != nullptr && isWholePower(base.dtype(), given->dtype())) {
    const Tensor natural = withRangeChecked(*given, 0, kMaxElements + 1, [](Int, Int) {
      fail("an integer to a negative power is no integer: cast the base to float32");
    });
    return applyBinary(kFunctors.pow, base, natural);
  }
  if (given != nullptr && isScalarPower(base.dtype(), *given)) return scalarPower(base, *given);
  return applyBinary(kFunctors.pow, base, exponent);
}

Tensor neg(const Tensor& x) { return apply(kFunctors.neg, x); }

Tensor abs(const Tensor& x) { return apply(kFunctors.abs, x); }
Tensor round(const Tensor& x) { return apply(kFunctors.round, x); }
Tensor isFinite(const Tensor& x) { return apply(kFunctors.isFinite, x); }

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
  return apply(kFunctors.select, condition, a, b);
}

Tensor batchNorm(const Tensor& x, const Tensor& mean, const Tensor& variance,
                 const OptionalTensor& scale, const OptionalTensor& offset,
                 std::optional<double> epsilon) {
  const DType dtype = promote(promote(x.dtype(), mean.dtype()), offset.value_or(x).dtype());
  const Tensor gain = apply(kFunctors.normalizationGain, orElse(scale, 1), widened(variance, dtype),
                            epsilon.value_or(kDefaultEpsilon));
  Tensor result = apply(kFunctors.normalize, x, mean, gain, orElse(offset, 0));
  require(result.size() == x.size(), "the statistics must broadcast to the input's shape ",
          x.shape());
  return result.withShape(x.shape());
}

}  // namespace argand::ops
