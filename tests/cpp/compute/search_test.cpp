#include "ops/search/search.h"

#include <numeric>

#include "ops/movement/pad.h"
#include "ops/reduction/reduce.h"
#include "ops/search/bincount.h"
#include "ops/search/order.h"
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

std::vector<double> sortedWithNanLast(const Values& values) {
  std::vector<double> sorted;
  for (const auto& value : values) sorted.push_back(value.real());
  std::ranges::sort(sorted, {}, [](double x) { return std::isnan(x) ? HUGE_VAL : x; });
  return sorted;
}

bool isSame(std::complex<double> a, double b) {
  return a.real() == b || (std::isnan(a.real()) && std::isnan(b));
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

TEST_CASE("sort and quantile agree with the standard library's sort", "[search]") {
  const WatchedHeap heap;
  for (const Index length : {1, 49, 161, 5000, 140'001}) {
    for (const Tensor& x : rowsOfEachKind(length)) {
      const std::vector<double> sorted = sortedWithNanLast(valuesOf(x));
      CAPTURE(length, x.dtype());
      CHECK(std::ranges::equal(valuesOf(ops::sort(x, 0)), sorted, isSame));
      const double median = std::isnan(sorted.back()) ? sorted.back() : sorted[length / 2];
      if (length % 2 == 1) CHECK(isSame(valuesOf(ops::quantile(x, 0.5, 0))[0], median));
    }
  }
}

TEST_CASE("a running median is the middle of each sorted window", "[search]") {
  const WatchedHeap heap;
  for (const auto& [length, size] : {std::pair<Index, Index>{9001, 5}, {700, 31}, {4500, 129}}) {
    for (const Tensor& x : rowsOfEachKind(length)) {
      const Values padded = valuesOf(ops::mirrorPad(x, {size / 2, size / 2}, "symmetric"));
      std::vector<double> medians;
      for (auto first = padded.begin(); first != padded.begin() + length; ++first)
        medians.push_back(sortedWithNanLast({first, first + size})[size / 2]);
      CAPTURE(length, size, x.dtype());
      CHECK(std::ranges::equal(valuesOf(ops::medianFilter(x, size, 0)), medians, isSame));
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
