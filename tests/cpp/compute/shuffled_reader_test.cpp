#include "compute/shuffled_reader.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <random>
#include <vector>

namespace argand::compute {

TEST_CASE("a shuffled reader gives any range of a nest, and stays within 16 bytes of its data") {
  std::mt19937 random(1);
  const auto below = [&](Index end) { return static_cast<Index>(random() % end); };
  for (int trial = 0; trial < 2000; ++trial) {
    const int bytes = std::array{1, 4, 8}[trial % 3];
    Shape shape;
    Ints strides;
    for (Index axes = 1 + below(4); axes > 0; --axes) {
      shape.push_back(1 + below(axes == 2 ? 90 : 7));
      strides.push_back(below(3) == 0 ? 0 : below(below(2) == 0 ? 3 : 40));
    }
    const LoopNest nest(shape, std::array{strides});
    std::vector<std::byte> plane((nest.offsetsAt(nest.steps() - 1)[0] + 1) * bytes + 16);
    for (std::byte& byte : plane) byte = static_cast<std::byte>(random());

    const Index begin = below(nest.steps()), count = 1 + below(nest.steps() - begin);
    std::vector<std::byte> actual(count * bytes + 16), expected(count * bytes);
    ShuffledReader(bytes, nest).read(plane.data(), begin, count, actual.data());
    for (Index i = 0; i < count; ++i)
      std::copy_n(&plane[nest.offsetsAt(begin + i)[0] * bytes], bytes, &expected[i * bytes]);
    actual.resize(expected.size());
    REQUIRE(actual == expected);
  }
}

}  // namespace argand::compute
