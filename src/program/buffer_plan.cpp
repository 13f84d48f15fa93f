#include "program/buffer_plan.h"

#include <algorithm>
#include <bit>

#include "core/block.h"
#include "core/shape.h"

namespace argand::program {
namespace {

// Fitting buffers closely takes quadratic time, so it is done for this many of the largest.
constexpr std::size_t kMostFitted = 512;

Int roomFor(const Lifetime& lifetime) { return roundUp(lifetime.bytes + kReadSlack, kCacheLine); }

/// A heap sort, whose code is a fraction of the size of std::sort.
void sortBy(Ints& buffers, const Ints& keys) {
  const auto keyOf = [&](Int buffer) { return keys[buffer]; };
  std::ranges::make_heap(buffers, {}, keyOf);
  std::ranges::sort_heap(buffers, {}, keyOf);
}

/// Puts each buffer in the lowest gap that those before it leave while it lives.
void fitIntoGaps(std::span<const Lifetime> lifetimes, std::span<const Int> buffers,
                 BufferPlan& plan) {
  Ints byOffset;
  for (const Int buffer : buffers) {
    const Lifetime& own = lifetimes[buffer];
    Int offset = 0;
    for (const Int other : byOffset) {
      if (lifetimes[other].first > own.last || own.first > lifetimes[other].last) continue;
      if (offset + roomFor(own) <= plan.offsets[other]) break;
      offset = std::max(offset, plan.offsets[other] + roomFor(lifetimes[other]));
    }
    plan.offsets[buffer] = offset;
    plan.bytes = std::max(plan.bytes, offset + roomFor(own));
    const auto isAbove = [&](Int other) { return plan.offsets[other] > offset; };
    byOffset.insert(std::ranges::find_if(byOffset, isAbove), buffer);
  }
}

/// Gives each buffer a slot of a power of two bytes, which is free again after its last step.
void reuseSlots(std::span<const Lifetime> lifetimes, Ints buffers, BufferPlan& plan) {
  Ints firsts, lasts;
  for (const Lifetime& lifetime : lifetimes) {
    firsts.push_back(lifetime.first);
    lasts.push_back(lifetime.last);
  }
  Ints byEnd = buffers;
  sortBy(buffers, firsts);
  sortBy(byEnd, lasts);
  const auto bitsOf = [&](Int buffer) {
    return std::bit_width<std::uint64_t>(roomFor(lifetimes[buffer]) - 1);
  };
  std::vector<Ints> freeSlots(64);
  auto ended = byEnd.begin();
  for (const Int buffer : buffers) {
    for (; lasts[*ended] < firsts[buffer]; ++ended)
      freeSlots[bitsOf(*ended)].push_back(plan.offsets[*ended]);
    Ints& slots = freeSlots[bitsOf(buffer)];
    if (slots.empty()) {
      slots.push_back(plan.bytes);
      plan.bytes += Int{1} << bitsOf(buffer);
    }
    plan.offsets[buffer] = slots.back();
    slots.pop_back();
  }
}

}  // namespace

BufferPlan planBuffers(std::span<const Lifetime> lifetimes) {
  Ints negatedSizes;
  for (const Lifetime& lifetime : lifetimes) negatedSizes.push_back(-lifetime.bytes);
  Ints largestFirst = iota(std::ssize(lifetimes));
  sortBy(largestFirst, negatedSizes);
  const std::span<const Int> all(largestFirst);
  const std::size_t fitted = std::min(all.size(), kMostFitted);

  BufferPlan plan{Ints(lifetimes.size(), 0)};
  fitIntoGaps(lifetimes, all.first(fitted), plan);
  reuseSlots(lifetimes, Ints(all.subspan(fitted).begin(), all.end()), plan);
  return plan;
}

}  // namespace argand::program
