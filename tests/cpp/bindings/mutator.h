#pragma once

#include <random>

#include "support/call.h"

namespace argand::testing {

/// Turns valid calls into ones that are nearly valid, which get furthest into an op.
class Mutator {
 public:
  explicit Mutator(unsigned seed) : generator_(seed) {}

  Call mutated(Call call);

 private:
  std::size_t below(std::size_t limit) { return generator_() % limit; }
  template <class List>
  auto& anyOf(List& list) {
    return list[below(std::size(list))];
  }

  double numberNear(double value);
  Int extentNear(Int extent);
  void changeList(Reals& numbers);
  void changeTensor(TensorRecipe& tensor);
  void changeArgument(Argument& argument);
  void changeEverywhere(Call& call);

  std::mt19937 generator_;
};

}  // namespace argand::testing
