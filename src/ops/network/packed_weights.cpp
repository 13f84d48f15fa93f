#include "ops/network/packed_weights.h"

#include "compute/winograd.h"
#include "core/cache.h"

namespace argand::ops {

void multiplyPacked(const Tensor& x, const compute::LeftLayout& layout, const Tensor& right,
                    bool isTransposed, const compute::Epilogue& epilogue, Tensor& out) {
  const auto packing =
      compute::Packing::choose(layout, out.size() / std::ssize(layout.rowOffsets()));
  const Cache::Key key{right.buffer().cacheIdentity(),
                       packing.byColumns ? CacheKind::PackedColumns : CacheKind::PackedPanels,
                       {packing.depth, isTransposed}};
  dispatchNumber(x.dtype(), [&]<class T> {
    const auto packed = weightCache().obtain<Array<T>>(key, [&] {
      Array<T> values(packing.count<T>());
      compute::pack<T>(packing, packing.sourceAt(right.data<T>(), isTransposed), values.data());
      return values;
    });
    compute::gemm<T>({x.data<T>(), layout.rowOffsets(), layout.runs(), packed->data(), packing,
                      out.writable<T>(), epilogue});
  });
}

std::shared_ptr<const Array<float>> winogradWeightsOf(const Tensor& filter) {
  return weightCache().obtain<Array<float>>(
      {filter.buffer().cacheIdentity(), CacheKind::WinogradFilter, {filter.dim(-2)}}, [&] {
        return compute::winogradWeights(filter.data<float>(), filter.dim(-2), filter.dim(-1));
      });
}

}  // namespace argand::ops
