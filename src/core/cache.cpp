#include "core/cache.h"

#include <limits>
#include <utility>

namespace argand {
namespace {

constexpr Int kPlanBytes = Int{64} << 20;
constexpr Int kWeightBytes = Int{512} << 20;

// An entry's bookkeeping counts towards the capacity, so that tiny entries are bounded too.
constexpr Int kEntryOverhead = 1024;

}  // namespace

std::shared_ptr<const void> Cache::find(const Key& key) {
  const auto position = lookup_.find(key);
  if (position == lookup_.end()) return nullptr;
  newestFirst_.splice(newestFirst_.begin(), newestFirst_, position->second);
  return position->second->value;
}

void Cache::insert(const Key& key, std::shared_ptr<const void> value, Int valueBytes) {
  const Int cost = valueBytes + kEntryOverhead;

  // Both allocations come before the splice, so a failure leaves the two containers in step.
  std::list<Entry> node;
  node.push_back({key, std::move(value), cost});
  lookup_.emplace(key, node.begin());
  newestFirst_.splice(newestFirst_.begin(), node);
  bytes_ += cost;
  if (bytes_ > capacity_) evictBeyondCapacity();
}

void Cache::evictBeyondCapacity() {
  Int counted = 0;
  int toSpare = spared_;
  for (auto next = newestFirst_.begin(); next != newestFirst_.end();) {
    const bool isNewest = next == newestFirst_.begin();
    const Entry& entry = *next++;
    if (entry.bytes > capacity_ / 4 && toSpare-- > 0) continue;
    counted += entry.bytes;
    if (counted > capacity_ && !isNewest) erase(lookup_.find(entry.key));
  }
}

Cache::Lookup::iterator Cache::erase(Lookup::iterator position) {
  bytes_ -= position->second->bytes;
  newestFirst_.erase(position->second);
  return lookup_.erase(position);
}

void Cache::dropOwner(Int owner) {
  auto position = lookup_.lower_bound({owner, CacheKind{}, {std::numeric_limits<Int>::min()}});
  while (position != lookup_.end() && position->first.owner == owner) position = erase(position);
}

void Cache::clear() {
  lookup_.clear();
  newestFirst_.clear();
  bytes_ = 0;
}

Cache& planCache() {
  static Cache cache(kPlanBytes, 2);
  return cache;
}

Cache& weightCache() {
  static Cache cache(kWeightBytes);
  return cache;
}

Block& keptScratch() {
  static Block block;
  return block;
}

void clearCaches() {
  keptScratch() = {};
  planCache().clear();
  weightCache().clear();
}

}  // namespace argand
