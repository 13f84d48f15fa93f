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

}  // namespace

WeightFormat WeightFormat::forGemm(DType dtype, const compute::Packing& packing,
                                   bool isTransposed) {
  const bool isInOrder = packing.byColumns && (isTransposed || packing.columns == 1);
  return {isInOrder ? Kind::AsGiven : Kind::Packed, dtype, packing, isTransposed};
}

Int WeightFormat::bytes() const {
  switch (kind) {
    case Kind::AsGiven:
      return 0;
    case Kind::Packed:
      return dispatchNumber(dtype, [&]<class T> { return packing.count<T>() * Int{sizeof(T)}; });
    case Kind::Winograd:
      return compute::winogradWeightCount(packing.depth, packing.columns) * Int{sizeof(float)};
    case Kind::RowWinograd:
      return compute::RowWinograd::weightCount(filterRows, packing) * Int{sizeof(float)};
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
      compute::packWinogradWeights(static_cast<const float*>(weights), packing.depth,
                                   packing.columns, static_cast<float*>(room));
      return room;
    case Kind::RowWinograd:
      compute::RowWinograd::packWeights(filterRows, packing, static_cast<const float*>(weights),
                                        static_cast<float*>(room));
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

PackedWeights PackedWeights::ofConstant(const Tensor& weights, const WeightFormat& format) {
  static_cast<void>(isWantedAgain(weights, format));
  return {weights, format};
}

}  // namespace argand::ops
