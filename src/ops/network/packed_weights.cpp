#include "ops/network/packed_weights.h"

#include "compute/row_winograd.h"
#include "compute/winograd.h"
#include "core/cache.h"

namespace argand::ops {
namespace {

using Kind = WeightFormat::Kind;

/// A training step multiplies by each matrix once plain and once transposed, which is not reuse.
bool isWantedAgain(const Tensor& weights, const WeightFormat& format) {
  return weights.buffer().isWantedAgain(format.isTransposed ? 1 : 0);
}

void packForWinograd(const WeightFormat& format, const float* filter, float* room) {
  const auto [depth, columns, byColumns] = format.packing;
  const bool isByRows = format.kind == Kind::RowWinograd;
  if (isByRows) {
    compute::RowWinograd::packWeights(format.filterRows, format.packing, filter, room);
  } else {
    compute::packWinogradWeights(filter, depth, columns, room);
  }
  compute::WinogradCheck::measureFilter(filter, depth * (isByRows ? format.filterRows : 9), columns,
                                        room + format.transformedCount());
}

}  // namespace

WeightFormat WeightFormat::forGemm(DType dtype, const compute::Packing& packing,
                                   bool isTransposed) {
  const bool isInOrder = packing.byColumns && (isTransposed || packing.columns == 1);
  return {isInOrder ? Kind::AsGiven : Kind::Packed, dtype, packing, isTransposed};
}

Int WeightFormat::transformedCount() const {
  return kind == Kind::Winograd ? compute::winogradWeightCount(packing.depth, packing.columns)
                                : compute::RowWinograd::weightCount(filterRows, packing);
}

Int WeightFormat::bytes() const {
  switch (kind) {
    case Kind::AsGiven:
      return 0;
    case Kind::Packed:
      return dispatchNumber(dtype, [&]<class T> { return packing.count<T>() * Int{sizeof(T)}; });
    case Kind::Winograd:
    case Kind::RowWinograd:
      return (transformedCount() + compute::WinogradCheck::measureCount(packing.columns)) *
             Int{sizeof(float)};
  }
  __builtin_unreachable();
}

const void* WeightFormat::pack(const void* weights, void* room) const {
  switch (kind) {
    case Kind::AsGiven:
      return weights;
    case Kind::Packed:
      dispatchNumber(dtype, [&]<class T> {
        compute::pack<T>(packing, packing.sourceAt(static_cast<const T*>(weights), isTransposed),
                         static_cast<T*>(room));
      });
      return room;
    case Kind::Winograd:
    case Kind::RowWinograd:
      packForWinograd(*this, static_cast<const float*>(weights), static_cast<float*>(room));
      return room;
  }
  __builtin_unreachable();
}

PackedWeights::PackedWeights(const Tensor& weights, const WeightFormat& format) {
  if (format.kind == Kind::AsGiven) {
    given_ = weights.buffer();
    return;
  }
  const auto make = [&] {
    Block packed(format.bytes());
    format.pack(weights.data<void>(), packed.as<void>());
    return packed;
  };
  if (!isWantedAgain(weights, format)) {
    packed_ = std::make_shared<const Block>(make());
    return;
  }
  const CacheKind kind =
      format.kind == Kind::Packed ? CacheKind::PackedMatrix : CacheKind::WinogradFilter;
  const Cache::Key key{
      weights.buffer().cacheIdentity(),
      kind,
      {format.packing.depth, format.packing.byColumns, format.isTransposed, format.filterRows}};
  packed_ = weightCache().obtain<Block>(key, make);
}

void PackedWeights::expectReuse(const Tensor& weights) {
  for (const bool isTransposed : {false, true})
    static_cast<void>(isWantedAgain(weights, {.isTransposed = isTransposed}));
}

}  // namespace argand::ops
