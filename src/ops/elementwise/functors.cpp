#include "ops/elementwise/functors.h"

#include "compute/functors/activation.h"
#include "compute/functors/arithmetic.h"
#include "compute/functors/logic.h"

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

}  // namespace argand::ops
