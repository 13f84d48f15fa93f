#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/functors.h"
#include "ops/movement/create.h"
#include "program/lowering.h"

namespace argand::program::lower {
namespace {

using ops::kFunctors;

Value widened(Builder& to, const Value& x, DType dtype) {
  return to.cast(x, promote(x.dtype, realOf(dtype)));
}

Builder::Operand orElse(const OptionalValue& x, double fallback) {
  return x ? Builder::Operand(*x) : fallback;
}

}  // namespace

OptionalValue pow(Builder& to, const Value& base, const Builder::Operand& exponent) {
  const auto* given = std::get_if<Value>(&exponent);
  const OptionalTensor known = given != nullptr ? to.constantOf(*given) : std::nullopt;
  if (given != nullptr && ops::isWholePower(base.dtype, given->dtype)) return std::nullopt;
  // The op chooses its functor by the value of a single exponent, which only a replay will know.
  if (given != nullptr && !known && given->shape.empty()) return std::nullopt;
  const auto* functor = known ? ops::powerFunctorFor(base.dtype, *known) : nullptr;
  return functor != nullptr ? to.map(*functor, {base}) : to.map(kFunctors.pow, {base, exponent});
}

OptionalValue addN(Builder& to, const Values& terms) {
  Value total = terms[0];
  for (const Value& term : terms) total = widened(to, total, term.dtype);
  for (const Value& term : std::span(terms).subspan(1))
    total = to.map(kFunctors.add, {total, term});
  return total;
}

OptionalValue select(Builder& to, const Value& condition, const Value& a, const Value& b) {
  return to.map(kFunctors.select, {condition, a, b});
}

OptionalValue batchNorm(Builder& to, const Value& x, const Value& mean, const Value& variance,
                        const OptionalValue& scale, const OptionalValue& offset,
                        std::optional<double> epsilon) {
  const DType dtype = promote(promote(x.dtype, mean.dtype), offset.value_or(x).dtype);
  const Value gain = to.map(
      kFunctors.normalizationGain,
      {orElse(scale, 1), widened(to, variance, dtype), epsilon.value_or(ops::kDefaultEpsilon)});
  return to.map(kFunctors.normalize, {x, mean, gain, orElse(offset, 0)}).withShape(x.shape);
}

OptionalValue cast(Builder& to, const Value& x, DType dtype) { return to.cast(x, dtype); }

OptionalValue complex(Builder& to, const Value& real, const Value& imag) {
  if (real.shape != imag.shape) return std::nullopt;
  const DType part = promote(promote(real.dtype, imag.dtype), DType::Float32);
  return joinParts(to.cast(real, part), to.cast(imag, part));
}

OptionalValue real(Builder& /*to*/, const Value& x) { return x.part(0); }

OptionalValue imag(Builder& to, const Value& x) {
  return isComplex(x.dtype) ? x.part(1) : zerosLike(to, x);
}

OptionalValue conj(Builder& to, const Value& x) {
  return isComplex(x.dtype) ? joinParts(x.part(0), to.map(kFunctors.neg, {x.part(1)})) : x;
}

OptionalValue zerosLike(Builder& to, const Value& x) {
  return to.constant(Tensor::zeros(x.dtype, x.shape));
}

OptionalValue onesLike(Builder& to, const Value& x) {
  return to.constant(ops::fill(x.shape, 1, x.dtype));
}

}  // namespace argand::program::lower
