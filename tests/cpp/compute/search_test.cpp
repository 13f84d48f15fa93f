#include "ops/search/search.h"

#include <numeric>

#include "ops/reduction/reduce.h"
#include "ops/search/bincount.h"
#include "support/tensors.h"
#include "support/watched_heap.h"

namespace argand::testing {
namespace {

/// Noise with NaN in it, few distinct values, a ramp, and one value throughout.
std::vector<Tensor> rowsOfEachKind(Index length) {
  Tensor withNan = randomTensor(DType::Float32, {length});
  for (Index i = 7; i < length; i += 300) withNan.writable<float>()[i] = std::nanf("");
  std::vector<double> ramp(length);
  std::iota(ramp.begin(), ramp.end(), -100.5);
  return {withNan, randomTensor(DType::Float64, {length}), randomTensor(DType::Int32, {length}),
          tensorOf({length}, ramp), Tensor::zeros(DType::Float32, {length})};
}

}  // namespace

TEST_CASE("topK is a stable sort's first k, with NaN on top", "[search]") {
  const WatchedHeap heap;
  for (const auto& [length, k] :
       {std::pair<Index, Index>{50, 3}, {200, 40}, {9000, 20}, {9000, 900}, {5000, 5000}}) {
    for (const Tensor& x : rowsOfEachKind(length)) {
      const Values values = valuesOf(x);
      std::vector<std::int32_t> order(length);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::sort(order, {}, [&](std::int32_t i) {
        return std::pair{std::isnan(values[i].real()) ? -HUGE_VAL : -values[i].real(), i};
      });
      CAPTURE(length, k, x.dtype());
      CHECK(
          std::ranges::equal(ops::topK(x, k)[1].values<std::int32_t>(), std::span(order).first(k)));
    }
  }
}

TEST_CASE("argMax and argMin give the first extreme, and pass over NaN", "[search]") {
  const WatchedHeap heap;
  for (const Index length : {3, 255, 256, 1000, 70'001}) {
    for (const Tensor& x : rowsOfEachKind(length)) {
      const Values values = valuesOf(x);
      Index largest = 0, smallest = 0;
      for (Index i = 0; i < length; ++i) {
        if (values[i].real() > values[largest].real()) largest = i;
        if (values[i].real() < values[smallest].real()) smallest = i;
      }
      CAPTURE(length, x.dtype());
      CHECK(*ops::argMax(x, 0).data<std::int32_t>() == largest);
      CHECK(*ops::argMin(x, 0).data<std::int32_t>() == smallest);
    }
  }
}

TEST_CASE("bincount counts or weighs each row, and drops what is too large", "[search]") {
  const WatchedHeap heap;
  const Tensor x = tensorOf<std::int32_t>({2, 4}, {0, 2, 2, 3, 1, 1, 1, 9});
  const Tensor none = Tensor::zeros(DType::Float32, {0});
  CHECK(valuesOf(ops::denseBincount(x, none, 3, false)) == Values{1, 0, 2, 0, 3, 0});
  CHECK(valuesOf(ops::denseBincount(x, none, 3, true)) == Values{1, 0, 1, 0, 1, 0});
  const Tensor weights = tensorOf<float>({2, 4}, {1, 2, 4, 8, 16, 32, 64, 128});
  CHECK(valuesOf(ops::denseBincount(x, weights, 3, false)) == Values{1, 0, 6, 0, 112, 0});
}

}  // namespace argand::testing
