#include "ops/network/packed_weights.h"

#include "compute/winograd.h"
#include "core/cache.h"

namespace argand::ops {
namespace {

using Kind = WeightFormat::Kind;

/// A training step multiplies by each matrix once plain and once transposed, which is not reuse.
bool isWantedAgain(const Tensor& weights, bool isTransposed) {
  return weights.buffer().isWantedAgain(isTransposed ? 1 : 0);
}

}  // namespace

Int WeightFormat::measuresOffset() const {
  return transformedOffset() + (kind == Kind::Winograd
                                    ? compute::Winograd::transformedCount(gemm)
                                    : compute::SplitWinograd::transformedCount(gemm, taps));
}

Int WeightFormat::bytes() const {
  if (kind == Kind::Gemm) return gemm.packedBytes();
  return (measuresOffset() + compute::WinogradCheck::measureCount(gemm.columns())) *
         Int{sizeof(float)};
}

const void* WeightFormat::pack(const void* weights, void* room) const {
  const void* packed = gemm.pack(weights, room);
  if (kind == Kind::Gemm) return packed;
  auto* const plain = static_cast<float*>(room);
  if (kind == Kind::Winograd) {
    compute::Winograd::transformFilter(gemm, plain, plain + transformedOffset());
  } else {
    compute::SplitWinograd::transformFilter(gemm, taps, plain, plain + transformedOffset());
  }
  compute::WinogradCheck::measureFilter(plain, gemm.depth(), inputChannels, gemm.columns(),
                                        plain + measuresOffset());
  return room;
}

PackedWeights::PackedWeights(const Tensor* known, const WeightFormat& format) : format_(format) {
  const Int bytes = format.bytes();
  if (known == nullptr || bytes == 0) {
    scratchBytes_ = scratchPart(bytes);
    return;
  }
  const auto make = [&] {
    Block packed(bytes);
    format.pack(known->data<void>(), packed.as<void>());
    return packed;
  };
  const compute::Gemm& gemm = format.gemm;
  if (!isWantedAgain(*known, gemm.isTransposed())) {
    packed_ = std::make_shared<const Block>(make());
    return;
  }
  const Cache::Key key{
      known->buffer().cacheIdentity(),
      format.kind == Kind::Gemm ? CacheKind::PackedMatrix : CacheKind::WinogradFilter,
      {gemm.depth(), static_cast<Int>(gemm.packing()), gemm.isTransposed(), format.inputChannels,
       format.taps.rows, format.taps.columns}};
  packed_ = weightCache().obtain<Block>(key, make);
}

void PackedWeights::expectReuse(const Tensor& weights) {
  for (const bool isTransposed : {false, true})
    static_cast<void>(isWantedAgain(weights, isTransposed));
}

}  // namespace argand::ops
