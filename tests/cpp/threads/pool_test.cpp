#include <algorithm>
#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <chrono>

#include "core/parallel.h"
#include "threads/workers.h"

namespace argand::testing {

constexpr double kCostly = 1e6;

TEST_CASE("every item is done once, in scratch that no other thread has") {
  startWorkers();
  for (Index count = 0; count < 300; ++count) {
    std::vector<int> visits(count);
    parallelFor<Index>(count, kCostly, 1, [&](Index begin, Index end, Index* scratch) {
      for (*scratch = begin; *scratch < end; ++*scratch) ++visits[*scratch];
    });
    REQUIRE(std::ranges::count(visits, 1) == count);
  }
}

TEST_CASE("sleeping threads wake for the next job") {
  startWorkers();
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  // Each item waits for all the others, so this ends only if every thread takes one.
  std::atomic<int> arrived = 0;
  parallelFor(kTestThreads, kCostly, [&](Index, Index) {
    ++arrived;
    while (arrived < kTestThreads) std::this_thread::yield();
  });
  CHECK(arrived == kTestThreads);
}

TEST_CASE("small and nested loops stay on their thread") {
  startWorkers();
  std::atomic<int> strays = 0;
  const auto loopHere = [&](double cycles) {
    const auto here = std::this_thread::get_id();
    parallelFor(100, cycles, [&](Index begin, Index end) {
      strays += std::this_thread::get_id() != here || end - begin != 100;
    });
  };
  loopHere(1);
  parallelFor(16, kCostly, [&](Index, Index) { loopHere(kCostly); });
  CHECK(strays == 0);
}

}  // namespace argand::testing
