#pragma once

#include <array>
#include <list>
#include <map>
#include <memory>

#include "core/block.h"
#include "core/types.h"

namespace argand {

/// Everything that is cached.
enum class CacheKind : std::uint8_t {
  LaneFftPlan,
  ComplexFftPlan,
  RealFftPlan,
  Rotations,
  ConvPlan,
  Window,
  MelBank,
  ResamplingFilter,
  ResamplingGains,
  ResamplingTaps,
  PackedMatrix,
  WinogradFilter,
  GeneratedFunction,
};

/// Keeps values that are costly to make, up to a number of bytes; the least recently used go first.
/// A larger value is kept alone. A value in use outlives its eviction.
///
/// The latest `spared` values that each take over a quarter of the capacity are kept outside it, so
/// that a few large ones which are used in turn do not evict each other.
class Cache {
 public:
  /// Entries of one kind and the same `details` have the same type.
  struct Key {
    Int owner;  // a buffer's cacheIdentity, or 0
    CacheKind kind;
    std::array<Int, 7> details;

    auto operator<=>(const Key&) const = default;
  };

  explicit Cache(Int capacityBytes, int spared = 0) : capacity_(capacityBytes), spared_(spared) {}

  /// The cached value, or else the result of `make()`, which is a T with a `bytes()` method.
  template <class T, class Make>
  std::shared_ptr<const T> obtain(const Key& key, const Make& make) {
    if (auto found = find(key)) return std::static_pointer_cast<const T>(std::move(found));
    auto made = std::make_shared<const T>(make());
    insert(key, made, made->bytes());
    return made;
  }

  /// Removes the entries whose keys have this owner.
  void dropOwner(Int owner);
  void clear();
  [[nodiscard]] Int bytes() const { return bytes_; }

 private:
  struct Entry {
    Key key;
    std::shared_ptr<const void> value;
    Int bytes;
  };
  using Lookup = std::map<Key, std::list<Entry>::iterator>;

  std::shared_ptr<const void> find(const Key& key);
  void insert(const Key& key, std::shared_ptr<const void> value, Int valueBytes);
  Lookup::iterator erase(Lookup::iterator position);

  void evictBeyondCapacity();

  Int capacity_;
  int spared_;
  Int bytes_ = 0;
  std::list<Entry> newestFirst_;
  Lookup lookup_;
};

/// Plans of FFTs and small convolutions, windows, mel banks, resampling filters and generated
/// functions.
Cache& planCache();

/// Weights rearranged for the GEMM engine, each owned by the buffer it was made from.
Cache& weightCache();

/// The scratch of the last parallel loop, if it was small enough to keep.
Block& keptScratch();

/// Empties all three.
void clearCaches();

}  // namespace argand
