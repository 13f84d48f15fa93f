#include "bindings/mutator.h"

#include <algorithm>
#include <cmath>

#include "bindings/valid_calls.h"

namespace argand::testing {
namespace {

using bindings::Tag;

constexpr double kOddNumbers[] = {
    0,      -0.0,  -1,     -2,         0.5,        -1.5,       1e-40,    17,        64,
    1000,   46341, 0x1p16, 0x1p29 - 9, 0x1p29,     0x1p31 - 1, -0x1p31,  0x1p31,    0x1p32,
    0x1p63, 1e39,  -1e300, 0x1p28,     0x1p30 - 1, 0x1p30,     HUGE_VAL, -HUGE_VAL, NAN};
constexpr Int kOddExtents[] = {0, 0, 1, 1, 2, 3, 4, 7, 16, 33, 130};

// Only an empty tensor can have one of these.
constexpr Int kHugeExtents[] = {46341, 1 << 24, 1 << 28, kMaxElements};

constexpr const char* kWords[] = {
    "",           "?",       "same", "valid", "full",    "NCHW",       "NHWC",
    "ceil",       "floor",   "bool", "int32", "float64", "string",     "complex64",
    "complex128", "nearest", "wrap", "prelu", "sigmoid", "reflect",    "ii->i",
    "ab,cd->",    ",->",     "->",   "C",     "D",       "ROW_SPLITS", "FIRST_DIM_SIZE ROW_SPLITS"};

constexpr double kMostElements = 20'000;

/// Whether a host could have such a tensor, and a test can afford it.
bool isAffordable(const TensorRecipe& tensor) {
  double extent = 1;
  for (const Int dimension : tensor.shape) extent *= std::max<double>(dimension, 1);
  return extent <= (std::ranges::count(tensor.shape, 0) > 0 ? kMaxElements : kMostElements);
}

}  // namespace

double Mutator::numberNear(double value) {
  if (below(2) == 0) return anyOf(kOddNumbers);
  return value + static_cast<double>(below(7)) - 3;
}

Int Mutator::extentNear(Int extent) {
  return below(3) == 0 ? std::abs(extent + static_cast<Int>(below(3)) - 1) : anyOf(kOddExtents);
}

void Mutator::changeList(Reals& numbers) {
  const std::size_t choice = below(12);
  if (choice == 0 || numbers.empty()) {
    numbers.push_back(numberNear(1));
  } else if (choice == 1) {
    numbers.pop_back();
  } else if (choice == 2) {
    numbers.assign(below(2) * below(70), static_cast<double>(below(3)));
  } else if (choice == 3) {
    std::ranges::fill(numbers, numberNear(1));
  } else {
    double& number = anyOf(numbers);
    number = numberNear(number);
  }
}

void Mutator::changeTensor(TensorRecipe& tensor) {
  Shape& shape = tensor.shape;
  const std::size_t choice = below(12);
  if (choice < 2) {
    tensor.dtype = static_cast<DType>(below(kDTypeCount));
  } else if (choice < 5) {
    changeList(tensor.values);
  } else if (choice == 5 || shape.empty()) {
    shape.insert(shape.begin() + below(shape.size() + 1), below(6) == 0 ? below(kMaxRank + 1) : 1,
                 1 + below(2));
  } else if (choice == 6) {
    shape.erase(shape.begin() + below(shape.size()));
  } else if (choice == 7) {
    anyOf(shape) = anyOf(kHugeExtents);
    anyOf(shape) = 0;
  } else {
    Int& extent = anyOf(shape);
    extent = extentNear(extent);
  }
}

void Mutator::changeArgument(Argument& argument) {
  const std::size_t choice = below(16);
  if (choice == 0) {
    argument = {below(4) == 0 ? Tag::Other : Tag::Absent, {}, {}, {}};
  } else if (choice == 1) {
    argument = anyOf(anyOf(validCalls()).arguments);
  } else if (argument.tag == Tag::Number) {
    argument.numbers[0] = numberNear(argument.numbers[0]);
  } else if (argument.tag == Tag::List) {
    changeList(argument.numbers);
  } else if (argument.tag == Tag::Text && choice < 6 && !argument.text.empty()) {
    anyOf(argument.text) = anyOf(argument.text);
  } else if (argument.tag == Tag::Text || (argument.tensors.empty() && choice < 8)) {
    argument = {Tag::Text, {}, anyOf(kWords), {}};
  } else if (argument.tensors.empty()) {
    argument = {Tag::Number, {numberNear(1)}, {}, {}};
  } else if (argument.tag == Tag::Tensors && choice < 5) {
    argument.tensors.resize(below(5), TensorRecipe(argument.tensors[0]));
  } else {
    changeTensor(anyOf(argument.tensors));
  }
}

/// Changes a dtype or an extent wherever it occurs, so that the arguments still agree.
void Mutator::changeEverywhere(Call& call) {
  Argument& model = anyOf(call.arguments);
  if (model.tensors.empty()) return changeArgument(model);
  const TensorRecipe old = anyOf(model.tensors);
  const bool changesDType = old.shape.empty() || below(3) == 0;
  const DType dtype = changesDType ? static_cast<DType>(below(kDTypeCount)) : old.dtype;
  Ints from, to;
  if (!changesDType) {
    from = {anyOf(old.shape)};
    to = {extentNear(from[0])};
    if (below(4) == 0) {
      from.push_back(anyOf(old.shape));
      to = {0, anyOf(kHugeExtents)};
    }
  }
  for (Argument& argument : call.arguments) {
    for (TensorRecipe& tensor : argument.tensors) {
      if (tensor.dtype == old.dtype) tensor.dtype = dtype;
      for (std::size_t i = 0; i < from.size(); ++i)
        std::ranges::replace(tensor.shape, from[i], to[i]);
    }
    // A list this long is mostly a shape.
    for (std::size_t i = 0; i < from.size() && argument.numbers.size() > 3; ++i) {
      std::ranges::replace(argument.numbers, static_cast<double>(from[i]),
                           static_cast<double>(to[i]));
    }
  }
}

Call Mutator::mutated(Call call) {
  for (std::size_t left = 1 + below(2) + below(2) * below(4); left > 0;) {
    Call changed = call;
    below(3) == 0 ? changeEverywhere(changed) : changeArgument(anyOf(changed.arguments));
    const bool canBeMade = std::ranges::all_of(changed.arguments, [](const Argument& argument) {
      return std::ranges::all_of(argument.tensors, isAffordable);
    });
    if (!canBeMade) continue;
    call = std::move(changed);
    --left;
  }
  return call;
}

}  // namespace argand::testing
