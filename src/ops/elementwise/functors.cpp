#include "ops/elementwise/functors.h"

#include "compute/functors/activation.h"
#include "compute/functors/arithmetic.h"
#include "compute/functors/logic.h"
#include "compute/functors/power.h"

namespace argand::ops {

using namespace compute;

constinit const Functors kFunctors{
    .add = kElementwise<Add>,
    .sub = kElementwise<Sub>,
    .multiply = kElementwise<Multiply>,
    .divide = kElementwise<Divide>,
    .pow = kElementwise<Pow>,
    .maximum = kElementwise<Maximum>,
    .minimum = kElementwise<Minimum>,
    .clip = kElementwise<Clip>,
    .square = kElementwise<Square>,
    .squaredDifference = kElementwise<SquaredDifference>,
    .multiplyAdd = kElementwise<MultiplyAdd>,
    .neg = kElementwise<Neg>,
    .abs = kElementwise<Abs>,
    .round = kElementwise<Round>,
    .isFinite = kElementwise<IsFinite>,
    .select = kElementwise<Select>,
    .relu = kElementwise<Relu>,
    .relu6 = kElementwise<Relu6>,
    .elu = kElementwise<Elu>,
    .sigmoid = kElementwise<Sigmoid>,
    .prelu = kElementwise<Prelu>,
    .normalize = kElementwise<Normalize>,
    .normalizationGain = kElementwise<NormalizationGain>,
};

const Elementwise* constantPowerFunctor(DType base, double exponent) {
  static constexpr std::pair<double, const Elementwise*> kPowers[] = {
      {2, &kElementwise<Square>},
      {0.5, &kElementwise<PowerOfHalf>},
      {-1, &kElementwise<Reciprocal>},
      {3, &kElementwise<PowerByHalves<6>>},
      {4, &kElementwise<PowerByHalves<8>>},
      {1.5, &kElementwise<PowerByHalves<3>>},
      {-2, &kElementwise<PowerByHalves<-4>>},
      {-0.5, &kElementwise<PowerByHalves<-1>>}};
  // A complex 0 to the power -1 is NaN, and its reciprocal is infinite.
  if (!isFloat(base) && !(isComplex(base) && exponent == 2)) return nullptr;
  for (const auto& [value, functor] : kPowers) {
    if (value == exponent && functor->loopFor(base).run != nullptr) return functor;
  }
  return nullptr;
}

}  // namespace argand::ops
