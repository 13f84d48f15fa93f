#include "ops/network/conv_plan.h"
#include "ops/network/window.h"
#include "support/tensors.h"
#include "support/watched_heap.h"

namespace argand::testing {
namespace {

using Kind = ops::WeightFormat::Kind;

void checkFallBack(const Shape& input, const Shape& filterShape, Kind kind) {
  const compute::Window window =
      ops::windowFor(input, subrange(filterShape, 0, 2), {{1}, "same", {}, DataFormat::NHWC, {}});
  const ops::ConvPlan plan(window, filterShape.back());
  REQUIRE(plan.format().kind == kind);
  const Tensor filter = randomTensor(DType::Float32, filterShape);
  const Tensor ordinary = randomTensor(DType::Float32, input);
  const Tensor infinite = tensorOf(input, std::vector<float>(elementCount(input), INFINITY));
  Tensor out = Tensor::allocate(DType::Float32, ops::outputShapeOf(window, 4, filterShape.back()));
  const Block room(plan.format().bytes()), scratch(plan.scratchBytes());
  const auto run = [&](const Tensor& x) {
    plan.run(x.data<float>(), plan.format().pack(filter.data<void>(), room.as<void>()), {},
             out.writable<float>(), scratch.as<void>());
  };
  run(ordinary);
  const WatchedHeap heap;
  run(infinite);
  const Int requests = WatchedHeap::requests();
  CHECK(requests == 0);
  CHECK(std::ranges::none_of(out.values<float>(), [](float y) { return std::isfinite(y); }));
}

TEST_CASE("Winograd's methods pack, and fall back on plain sums, without allocating") {
  checkFallBack({2, 9, 11, 13}, {3, 3, 13, 14}, Kind::Winograd);
  checkFallBack({1, 9, 17, 7}, {5, 5, 7, 9}, Kind::SplitWinograd);
  checkFallBack({1, 9, 17, 33}, {5, 5, 33, 37}, Kind::SplitWinograd);
  checkFallBack({1, 1, 131, 49}, {1, 3, 49, 50}, Kind::SplitWinograd);
}

}  // namespace
}  // namespace argand::testing
