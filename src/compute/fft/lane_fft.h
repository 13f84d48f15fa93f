#pragma once

#include <vector>

#include "compute/fft/butterfly.h"
#include "core/block.h"
#include "core/cache.h"

namespace argand::compute {

/// Independent transforms of one length, one in each lane, so that no pass needs a shuffle.
///
/// The algorithm is decimation in time. The first pass reads the input, needs no twiddles, and
/// writes its results in digit-reversed order. The later passes work in place, and go depth first
/// so that their data stays in cache.
template <class T>
class LaneFft {
 public:
  static constexpr CacheKind kCacheKind = CacheKind::LaneFftPlan;

  /// No prime factor of `length` may exceed kMaxRadix.
  explicit LaneFft(Index length);

  /// Writes `length` points. Point j of lane l is element `j * stride + l` of the input.
  void transform(Planes<const T> in, Index stride, Point<T>* out) const;

  [[nodiscard]] Int bytes() const;

  /// One stage of butterflies, which combines `radix` transforms into one.
  struct Pass {
    Radix<T> radix;
    Index span;  // the length of the transforms that it combines
    Array<T> weights;
    Array<Root<T>> twiddles;
    void (*join)(const Pass&, Point<T>* data, Point<T>* dataEnd, Index begin, Index end);
  };

 private:
  using Gather = void (*)(Radix<T>, Planes<const T> in, Index stride, Index apart,
                          const std::int32_t* places, Index count, Point<T>* out);

  void joinInCache(Index level, Point<T>* data) const;
  void joinUpTo(Index level, Point<T>* data) const;

  Index length_;
  Index gathers_ = 0;
  std::vector<Pass> passes_;
  Array<std::int32_t> places_;
  Gather gather_ = nullptr;
};

}  // namespace argand::compute
