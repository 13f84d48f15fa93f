
#include <array>

#include "bindings/kernel.h"
#include "compute/functors/activation.h"
#include "compute/functors/arithmetic.h"
#include "compute/functors/elementary.h"
#include "compute/functors/logic.h"

namespace argand::bindings {
namespace {

using namespace compute;

template <class Functor>
constexpr Kernel map(const char* name, const char* parameters) {
  return {.name = name,
          .parameters = parameters,
          .run = [](Arguments& arguments) { return runFunctor(kElementwise<Functor>, arguments); },
          .comparesStrings = std::derived_from<Functor, ComparesStrings>};
}

constexpr std::array kRows{
    map<Add>("Add", "a b"),
    map<Sub>("Sub", "a b"),
    map<Multiply>("Multiply", "a b"),
    map<Divide>("RealDiv", "a b"),
    map<FloorDiv>("FloorDiv", "a b"),
    map<Mod>("Mod", "a b"),
    map<SquaredDifference>("SquaredDifference", "a b"),
    map<Maximum>("Maximum", "a b"),
    map<Minimum>("Minimum", "a b"),
    map<BitwiseAnd>("BitwiseAnd", "a b"),
    map<Neg>("Neg", "x"),
    map<Square>("Square", "x"),
    map<Reciprocal>("Reciprocal", "x"),
    map<Abs>("Abs", "x"),
    map<Abs>("ComplexAbs", "x"),
    map<Abs2>("Abs2", "x"),
    map<Sign>("Sign", "x"),
    map<Floor>("Floor", "x"),
    map<Ceil>("Ceil", "x"),
    map<Round>("Round", "x"),
    map<Clip>("ClipByValue", "x clipValueMin clipValueMax"),

    map<Exp>("Exp", "x"),
    map<Expm1>("Expm1", "x"),
    map<Log>("Log", "x"),
    map<Log1p>("Log1p", "x"),
    map<Log2>("Log2", "x"),
    map<Log10>("Log10", "x"),
    map<Sqrt>("Sqrt", "x"),
    map<Rsqrt>("Rsqrt", "x"),
    map<Sin>("Sin", "x"),
    map<Cos>("Cos", "x"),
    map<Tan>("Tan", "x"),
    map<Asin>("Asin", "x"),
    map<Acos>("Acos", "x"),
    map<Atan>("Atan", "x"),
    map<Sinh>("Sinh", "x"),
    map<Cosh>("Cosh", "x"),
    map<Tanh>("Tanh", "x"),
    map<Asinh>("Asinh", "x"),
    map<Acosh>("Acosh", "x"),
    map<Atanh>("Atanh", "x"),
    map<Erf>("Erf", "x"),
    map<Erfc>("Erfc", "x"),
    map<Angle>("Angle", "x"),
    map<Atan2>("Atan2", "a b"),
    map<Polar>("Polar", "abs angle"),

    map<Equal>("Equal", "a b"),
    map<NotEqual>("NotEqual", "a b"),
    map<Less>("Less", "a b"),
    map<LessEqual>("LessEqual", "a b"),
    map<Less>("Greater", "b a"),
    map<LessEqual>("GreaterEqual", "b a"),
    map<IsNan>("IsNan", "x"),
    map<IsInf>("IsInf", "x"),
    map<IsFinite>("IsFinite", "x"),
    map<LogicalNot>("LogicalNot", "x"),
    map<LogicalAnd>("LogicalAnd", "a b"),
    map<LogicalOr>("LogicalOr", "a b"),
    map<LogicalXor>("LogicalXor", "a b"),

    map<Relu>("Relu", "x"),
    map<Relu6>("Relu6", "x"),
    map<Elu>("Elu", "x"),
    map<Selu>("Selu", "x"),
    map<Sigmoid>("Sigmoid", "x"),
    map<Softplus>("Softplus", "x"),
    map<Prelu>("Prelu", "x alpha"),
    map<Prelu>("LeakyRelu", "x alpha"),
    map<Step>("Step", "x alpha"),
    map<EluGrad>("EluGrad", "dy y"),

};

}  // namespace

Kernels functorKernels() { return kRows; }

}  // namespace argand::bindings
