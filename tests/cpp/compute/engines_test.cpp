#include <numeric>

#include "ops/elementwise/arithmetic.h"
#include "ops/movement/region.h"
#include "ops/movement/reshape.h"
#include "ops/network/conv.h"
#include "ops/network/depthwise.h"
#include "ops/network/matmul.h"
#include "ops/reduction/reduce.h"
#include "support/tensors.h"
#include "support/watched_heap.h"

namespace argand::testing {
namespace {

double toleranceFor(DType dtype) {
  if (dtype == DType::Int32 || dtype == DType::Bool) return 0;
  return isDouble(dtype) ? 1e-14 : 3e-6;
}

struct Filtering {
  Shape input, filter;
  Int stride, dilation, pad;
};

Values filterPlainly(const Tensor& x, const Tensor& filter, const Filtering& how,
                     bool isDepthwise) {
  const Values in = valuesOf(x), weights = valuesOf(filter);
  const Index height = x.dim(1), width = x.dim(2), channels = x.dim(3), last = filter.dim(3);
  const auto outputsAlong = [&](int axis) {
    return (x.dim(axis + 1) + 2 * how.pad - (filter.dim(axis) - 1) * how.dilation - 1) /
               how.stride +
           1;
  };
  const Index down = outputsAlong(0), across = outputsAlong(1);
  const Index outputs = isDepthwise ? channels * last : last;
  Values out(x.dim(0) * down * across * outputs);
  for (Index pixel = 0; pixel < x.dim(0) * down * across; ++pixel) {
    for (Index tap = 0; tap < filter.dim(0) * filter.dim(1); ++tap) {
      const Index row =
          pixel / across % down * how.stride + tap / filter.dim(1) * how.dilation - how.pad;
      const Index column =
          pixel % across * how.stride + tap % filter.dim(1) * how.dilation - how.pad;
      if (row < 0 || row >= height || column < 0 || column >= width) continue;
      const Index source = ((pixel / across / down * height + row) * width + column) * channels;
      for (Index i = 0; i < channels * last; ++i) {
        out[pixel * outputs + i % outputs] +=
            in[source + i / last].real() * weights[tap * channels * last + i].real();
      }
    }
  }
  return out;
}

void checkFiltering(const Filtering& how, bool isDepthwise) {
  const WatchedHeap heap;
  const Tensor x = randomTensor(DType::Float32, how.input, 1);
  const Tensor filter = randomTensor(DType::Float32, how.filter, 2);
  const ops::WindowOptions options{{how.stride}, how.pad, Ints{how.dilation}, DataFormat::NHWC, {}};
  const Tensor actual = (isDepthwise ? ops::depthwise : ops::conv)(x, filter, options, {});
  CAPTURE(how.input, how.filter);
  CHECK(relativeError(valuesOf(actual), filterPlainly(x, filter, how, isDepthwise)) <
        toleranceFor(DType::Float32));
}

}  // namespace

TEST_CASE("matrix products are the plain loop's", "[engines]") {
  const WatchedHeap heap;
  for (const auto& [batch, rows, depth, columns] : {
           std::array<Index, 4>{1, 1, 1, 1},
           {1, 8, 16, 16},    // whole tiles
           {1, 7, 13, 11},    // edges
           {1, 101, 9, 261},  // several blocks down and across
           {1, 6, 1301, 9},   // several blocks of depth
           {1, 9, 1301, 3},   // dot products
           {1, 1, 1030, 21},  // a vector, with partial sums
           {1, 1, 6, 1030},   // a vector, in strips
           {3, 5, 7, 10},     // small products
           {9, 4, 4, 4},      // tiny ones
           {5, 2, 2, 2},
           {5, 3, 3, 3},
           {3, 1, 64, 4},
           {2, 9, 3, 1},
           {3, 21, 19, 18},  // each product packs its own matrix
           {2, 1, 70, 33},   // a batch of vectors
           {1, 203, 3, 1},   // too narrow for panels
           {1, 102, 3, 3},
           {1, 9, 20, 7},
           {1, 2, 1301, 41},  // too few rows for a tile
           {2, 40, 33, 2},    // reversed, if the left operand is transposed
       }) {
    for (const DType dtype :
         {DType::Float32, DType::Float64, DType::Int32, DType::Complex64, DType::Complex128}) {
      for (const bool isTransposed : {false, true}) {
        const Tensor a = randomTensor(dtype, {batch, rows, depth}, 1);
        const Tensor b = randomTensor(
            dtype, isTransposed ? Shape{batch, columns, depth} : Shape{batch, depth, columns}, 2);
        const Values left = valuesOf(a), right = valuesOf(b);
        Values expected(batch * rows * columns);
        for (Index i = 0; i < std::ssize(expected); ++i) {
          const Index row = i / columns, column = i % columns;
          for (Index k = 0; k < depth; ++k) {
            const Index at = isTransposed ? column * depth + k : k * columns + column;
            expected[i] += left[row * depth + k] * right[row / rows * depth * columns + at];
          }
        }
        CAPTURE(batch, rows, depth, columns, dtype, isTransposed);
        CHECK(relativeError(valuesOf(ops::matMul(a, b, false, isTransposed)), expected) <=
              toleranceFor(dtype));
        const Tensor product = ops::matMul(ops::swapAxes(a, 1, 2), b, true, isTransposed);
        CHECK(relativeError(valuesOf(product), expected) <= toleranceFor(dtype));
      }
    }
  }
}

TEST_CASE("convolutions are the plain loop's", "[engines]") {
  for (const Filtering& how : {
           Filtering{{2, 5, 6, 7}, {1, 1, 7, 9}, 1, 1, 0},
           {{1, 21, 13, 3}, {1, 1, 3, 1}, 1, 1, 0},
           {{1, 9, 10, 3}, {3, 3, 3, 3}, 1, 1, 1},
           {{1, 1, 1, 50}, {1, 1, 50, 30}, 1, 1, 0},
           {{1, 11, 12, 3}, {3, 3, 3, 16}, 2, 1, 1},
           {{1, 9, 9, 5}, {3, 2, 5, 10}, 1, 2, 2},
           {{1, 8, 9, 4}, {2, 2, 4, 8}, 3, 1, 0},      // a stride larger than the filter
           {{1, 6, 7, 40}, {5, 5, 40, 2}, 1, 1, 2},    // dot products, in blocks of depth
           {{2, 11, 9, 13}, {3, 3, 13, 14}, 1, 1, 1},  // Winograd, with partial tiles
           {{1, 10, 10, 16}, {3, 3, 16, 16}, 1, 1, 0},
           {{2, 9, 17, 7}, {5, 5, 7, 9}, 1, 1, 2},  // Winograd down the rows, with an odd last one
           {{1, 10, 109, 3}, {3, 11, 3, 8}, 1, 1, 0},  // the same in two strips
           {{1, 8, 16, 9}, {7, 4, 9, 8}, 1, 1, 3},
           {{1, 14, 19, 8}, {6, 4, 8, 10}, 1, 1, 0},
           {{1, 13, 21, 25}, {5, 5, 25, 27}, 1, 1, 0},  // along the rows too, with an odd last
                                                        // pixel
           {{1, 3, 230, 9}, {1, 31, 9, 19}, 1, 1, 0},   // only along the rows, in two strips
           {{1, 1, 264, 33}, {1, 2, 33, 47}, 1, 1, 0},
           {{2, 5, 19, 1}, {3, 3, 1, 1}, 1, 1, 0},  // one channel, with a last tile of one pixel
           {{2, 5, 17, 1}, {3, 3, 1, 1}, 1, 1, 1},
       }) {
    checkFiltering(how, false);
  }
}

TEST_CASE("a huge pixel leaves alone the results that give it no weight", "[engines]") {
  for (const Filtering& how : {Filtering{{2, 11, 9, 13}, {3, 3, 13, 14}, 1, 1, 1},
                               {{2, 9, 17, 7}, {5, 5, 7, 9}, 1, 1, 2}}) {
    // A few results are mended one by one, and many are made again by the matrix product.
    for (const Index apart : {4999, 7}) {
      const WatchedHeap heap;
      Tensor x = randomTensor(DType::Float32, how.input, 1);
      Tensor filter = randomTensor(DType::Float32, how.filter, 2);
      const Index channels = x.dim(3), outputs = filter.dim(3);
      for (Index pixel = 0; pixel < x.size() / channels; pixel += apart)
        x.writable<float>()[pixel * channels] = 1e8;
      for (Index tap = 1; tap < filter.dim(0) * filter.dim(1); ++tap)
        std::fill_n(filter.writable<float>() + tap * channels * outputs, outputs, 0.0F);
      const Values actual =
          valuesOf(ops::conv(x, filter, {{1}, how.pad, {}, DataFormat::NHWC, {}}, {}));
      const Values magnitudes = filterPlainly(ops::abs(x), ops::abs(filter), how, false);
      const Values expected = filterPlainly(x, filter, how, false);
      double worst = 0;
      for (std::size_t i = 0; i < actual.size(); ++i)
        worst = std::max(worst, std::abs((actual[i] - expected[i]) / magnitudes[i]));
      CAPTURE(how.filter, apart);
      CHECK(worst < toleranceFor(DType::Float32));
    }
  }
}

TEST_CASE("depthwise filters are the plain loop's", "[engines]") {
  for (const Int side : {2, 3, 5}) {
    for (const Int stride : {1, 2, 3}) {
      checkFiltering({{2, 7, 67, 6}, {side, side, 6, 1}, stride, 1, side / 2}, true);
    }
  }
  checkFiltering({{1, 9, 9, 3}, {3, 3, 3, 2}, 1, 2, 1}, true);
}

TEST_CASE("depthwise filters and their gradients hold for narrow images and few channels",
          "[engines]") {
  for (const Int channels : {1, 2, 3, 5}) {
    for (const Int width : {1, 2, 3, 25}) {
      for (const Int stride : {1, 2}) {
        const Filtering how{{2, 20, width, channels},
                            {3, std::min<Int>(width, 3), channels, 1},
                            stride,
                            1,
                            width / 3 > 0 ? 1 : 0};
        checkFiltering(how, true);

        // The op is linear in each operand, so these three inner products are one number.
        const WatchedHeap heap;
        const ops::WindowOptions options{{stride}, how.pad, {}, DataFormat::NHWC, {}};
        const Tensor x = randomTensor(DType::Float32, how.input, 1),
                     w = randomTensor(DType::Float32, how.filter, 2);
        const Tensor y = ops::depthwise(x, w, options, {}),
                     dy = randomTensor(DType::Float32, y.shape(), 3);
        const auto dot = [](const Tensor& a, const Tensor& b) {
          return std::inner_product(a.data<float>(), a.data<float>() + a.size(), b.data<float>(),
                                    0.0);
        };
        CAPTURE(channels, width, stride);
        CHECK(std::abs(dot(x, ops::depthwiseInputGradient(dy, w, x.shape(), options)) -
                       dot(y, dy)) < 1e-4);
        CHECK(std::abs(dot(w, ops::depthwiseFilterGradient(x, dy, w.shape(), options)) -
                       dot(y, dy)) < 1e-4);
      }
    }
  }
}

TEST_CASE("strided copies pick the plain loop's elements", "[engines]") {
  const WatchedHeap heap;
  const std::pair<Shape, ops::Layout> kCases[] = {
      {{1, 1, 20000}, {1, {0, 0, 1}}},      // one long run
      {{2, 9, 37}, {5, {1000, 50, 1}}},     // short runs
      {{7, 50, 3}, {0, {400, 5, 1}}},       // runs shorter than a vector
      {{2, 5, 21}, {0, {9, 1, 0}}},         // repeats
      {{2, 70, 45}, {0, {4000, 1, 70}}},    // transposed
      {{3, 2, 41}, {0, {100, 1, 2}}},       // transposed, narrower than a vector
      {{4, 6, 5}, {999, {-100, -11, -2}}},  // reversed
      {{300, 2, 2}, {0, {1, 600, 300}}},    {{2, 3, 3001}, {0, {9003, 1, 3}}},  // channels split
      {{2, 3001, 3}, {0, {9003, 1, 3001}}},                                     // and joined
      {{1, 41, 2}, {0, {0, 1, 41}}},        {{1, 42, 3}, {0, {0, 1, 0}}},
      {{4500, 2, 2}, {0, {4, 1, 2}}},  // many tiny matrices
      {{1000, 3, 3}, {7, {11, 1, 3}}},      {{9, 7, 9}, {8, {63, 9, -1}}},
      {{9, 5, 13}, {0, {65, 1, 5}}},    // too large for a table
      {{1, 70, 33}, {3, {0, 1, 512}}},  // transposed through a buffer
  };
  for (const DType dtype : {DType::Bool, DType::Float32, DType::Complex128}) {
    const Tensor x = randomTensor(dtype, {20001});
    const Values values = valuesOf(x);
    for (const auto& [shape, layout] : kCases) {
      Values expected;
      for (Index i = 0; i < elementCount(shape); ++i) {
        expected.push_back(values.at(layout.offset + i / shape[2] / shape[1] * layout.strides[0] +
                                     i / shape[2] % shape[1] * layout.strides[1] +
                                     i % shape[2] * layout.strides[2]));
      }
      CAPTURE(dtype, shape);
      CHECK(relativeError(valuesOf(ops::copyOf(x, shape, layout)), expected) == 0);
    }
  }
}

TEST_CASE("a row or a column is broadcast over rows of any length", "[engines]") {
  const WatchedHeap heap;
  for (const auto& [rows, columns] :
       {std::pair<Index, Index>{70, 127}, {70, 128}, {67, 131}, {3, 8195}}) {
    for (const DType dtype : {DType::Int32, DType::Float32, DType::Complex128}) {
      const Tensor column = randomTensor(dtype, {rows, 1}, 1),
                   row = randomTensor(dtype, {columns}, 2);
      const Values down = valuesOf(column), across = valuesOf(row);
      Values expected;
      for (const auto& left : down)
        for (const auto& right : across) expected.push_back(left * right);
      CAPTURE(dtype, rows, columns);
      CHECK(relativeError(valuesOf(ops::multiply(column, row)), expected) <= toleranceFor(dtype));
    }
  }
}

TEST_CASE("reductions are the plain loop's", "[engines]") {
  const WatchedHeap heap;
  for (const Shape& shape : {Shape{5, 3, 1},
                             {3, 37, 1},
                             {2, 5001, 1},
                             {2, 7, 3},
                             {2, 301, 6},
                             {1, 5, 2100},
                             {2051, 2, 1},
                             {9, 31, 1},
                             {301, 4, 3},
                             {19, 3, 8},
                             {1, 4099, 2}}) {
    for (const DType dtype : {DType::Float32, DType::Float64, DType::Int32}) {
      const Tensor x = randomTensor(dtype, shape);
      const Values values = valuesOf(x);
      const Index length = shape[1], inner = shape[2];
      Values sums(shape[0] * inner), maxima(sums.size(), -HUGE_VAL), minima(sums.size(), HUGE_VAL);
      for (Index i = 0; i < x.size(); ++i) {
        const Index to = i / inner / length * inner + i % inner;
        sums[to] += values[i];
        maxima[to] = std::max(maxima[to].real(), values[i].real());
        minima[to] = std::min(minima[to].real(), values[i].real());
      }
      CAPTURE(dtype, shape);
      CHECK(relativeError(valuesOf(ops::sum(x, Ints{1}, false)), sums) <= toleranceFor(dtype));
      CHECK(relativeError(valuesOf(ops::max(x, Ints{1}, false)), maxima) == 0);
      CHECK(relativeError(valuesOf(ops::min(x, Ints{1}, false)), minima) == 0);
    }
  }
}

}  // namespace argand::testing
