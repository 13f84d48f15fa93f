#include <unistd.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <chrono>
#include <csignal>
#include <cstdlib>

#include "bindings/mutator.h"
#include "bindings/valid_calls.h"

namespace argand::testing {
namespace {

constexpr std::size_t kLargestAllocation = 1 << 19;
constexpr int kQuickRounds = 100;

/// Aborts if its scope hangs, so that Catch2 reports the call.
struct Watchdog {
  static constexpr unsigned kSeconds = 30;

  Watchdog() {
    std::signal(SIGALRM, [](int) { std::abort(); });
    alarm(kSeconds);
  }
  ~Watchdog() { alarm(0); }
};

/// Returns the error, if any. A result must not depend on what new memory happens to hold.
std::string errorOf(const Call& call) {
  const Watchdog watchdog;
  const Outcome outcome = perform(call, {.largest = kLargestAllocation});
  if (outcome.error.empty() &&
      perform(call, {.largest = kLargestAllocation, .paint = 0x5A}).result != outcome.result) {
    FAIL_CHECK("the result depends on memory that was never written");
  }
  return outcome.error;
}

/// Tries one mutation of each valid call, and returns how many were accepted.
int mutateEach(unsigned seed) {
  Mutator mutator(seed);
  int accepted = 0;
  for (const Call& valid : validCalls()) {
    const Call call = mutator.mutated(valid);
    INFO("seed " << seed << ": " << call.written());
    accepted += errorOf(call).empty();
  }
  return accepted;
}

}  // namespace

TEST_CASE("every kernel has a valid call", "[kernels]") {
  for (const bindings::Kernel& kernel : bindings::allKernels()) {
    INFO(kernel.name << " needs a row in valid_calls.cpp");
    CHECK(std::ranges::count(validCalls(), &kernel, &Call::kernel) > 0);
  }
  for (const Call& call : validCalls()) {
    INFO(call.written());
    CHECK(errorOf(call) == "");  // NOLINT(readability-container-size-empty): shows the error
  }
}

TEST_CASE("every kernel survives the failure of each of its allocations", "[kernels]") {
  for (const Call& call : validCalls()) checkEveryAllocationFailure(call);
}

TEST_CASE("the huge dimensions of an empty tensor cause no huge scratch", "[kernels]") {
  // The bytes of this pooling's table are 2^63.
  CHECK(errorOf(Call("MaxPool f[1,536870912,0,1] 536870912 536870912 [0,0,0,0,536870912,0,0,0]"))
            .starts_with("MaxPool: out of memory: cannot allocate a size of"));
  CHECK(errorOf(Call("GatherNd f[0] i[1000000000,0]")).ends_with("4000000000 bytes"));
  CHECK(errorOf(Call("ISTFT c[0,268435457] 'hann' 4 2 536870912 0 5")).empty());
}

TEST_CASE("a step of an extension fails with the cause that its host gives", "[kernels]") {
  CHECK(errorOf(Call("extension (f[2]) 'inv' 'in inv' [] [2,1,2]")) ==
        "in inv: the message is empty.");
  CHECK(errorOf(Call("extension (f[2]) 'inv' 'inv' [0] [2,2,2]")).ends_with("is malformed"));
}

// With ARGAND_FUZZ_SECONDS=n, goes on for that long with fresh seeds.
TEST_CASE("a mutated call gives a result or a clean error", "[kernels][fuzz]") {
  const char* seconds = std::getenv("ARGAND_FUZZ_SECONDS");
  const auto end = std::chrono::steady_clock::now() +
                   std::chrono::seconds(seconds != nullptr ? std::stoi(seconds) : 0);
  Int rounds = 0, accepted = 0;
  for (; rounds < kQuickRounds; ++rounds) accepted += mutateEach(rounds);
  for (std::random_device fresh; std::chrono::steady_clock::now() < end; ++rounds) {
    accepted += mutateEach(fresh());
  }

  // Mutations that were nearly all refused, or all accepted, would show little.
  const Int calls = rounds * std::ssize(validCalls());
  CHECK(accepted > calls / 5);
  CHECK(accepted < calls * 4 / 5);
  if (seconds != nullptr) WARN(calls << " calls, of which " << accepted << " gave a result");
}

}  // namespace argand::testing
