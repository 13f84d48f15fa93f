#include "ops/branch.h"

#include "core/cache.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/signal/convolve.h"
#include "ops/value_check.h"
#include "program/graphs.h"
#include "program/program.h"
#include "support/watched_heap.h"

namespace argand::testing {

TEST_CASE("a replay runs only the branch that applies", "[program]") {
  int checks = 0;
  const ops::Branches branches = [&](bool isChecked, const Tensors& operands) {
    if (!isChecked) return operands[0];
    return ops::neg(ops::withValuesChecked(operands[0], [&](const ops::Memory&) { ++checks; }));
  };
  const Tensor x = randomTensor(DType::Complex64, {2, 5});
  const Tensor yes = tensorOf<std::uint8_t>({}, {1}), no = tensorOf<std::uint8_t>({}, {0});
  TestGraph g;
  const Tensor condition = g.input(yes), symbol = g.input(x);
  program::Program program(g.optimized({ops::branchOn(condition, {symbol}, branches)}));

  requireAgreement(program.run(std::array{&no, &x})[0], x);
  CHECK(checks == 0);
  requireAgreement(program.run(std::array{&yes, &x})[0], ops::neg(x));
  CHECK(checks == 1);
}

TEST_CASE("a replay of convolve allocates no more when it computes outputs again", "[program]") {
  const auto decaying = [](Index count, double decades) {
    std::vector<double> values(count);
    for (Index i = 0; i < count; ++i) values[i] = 0.3 * std::pow(10, -decades * i / count);
    return tensorOf({count}, values);
  };
  const Tensor kernel = decaying(1500, 60), steady = decaying(4000, 0), steep = decaying(4000, 160);
  const auto convolved = [&](const Tensor& x) {
    return ops::convolve(x, kernel, "valid", {}, {}, {});
  };
  TestGraph g;
  program::Program program(g.optimized({convolved(g.input(steady))}));
  const auto allocationsFor = [&](const Tensor& x) {
    requireAgreement(program.run(std::array{&x})[0], convolved(x));
    planCache().clear();
    const WatchedHeap heap;
    program.run(std::array{&x});
    return WatchedHeap::requests();
  };
  const Int usual = allocationsFor(steady);
  CHECK(allocationsFor(steep) == usual);
}

}  // namespace argand::testing
