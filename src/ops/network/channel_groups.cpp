#include "ops/network/channel_groups.h"

#include "core/error.h"
#include "ops/movement/slice.h"

namespace argand::ops {

Int groupCountOf(const Shape& filter, const Shape& input, DataFormat format) {
  const Int channels = spatialShapeOf(input, format).channels;
  const Int inGroup = filter.size() == input.size() ? filter[filter.size() - 2] : 0;
  if (inGroup <= 0 || channels <= inGroup || channels % inGroup != 0) return 1;
  const Int groups = channels / inGroup;
  require(filter.back() % groups == 0, "a filter of shape ", filter,
          " does not suit an input of shape ", input, ": its ", groups,
          " groups must divide its output channels");
  return groups;
}

Tensor mapChannelGroups(Int groups, const Tensor& a, const Tensor& b,
                        const std::function<Tensor(const Tensor&, const Tensor&)>& op) {
  if (groups == 1) return op(a, b);
  Tensors results;
  for (Int group = 0; group < groups; ++group) {
    const auto partOf = [&](const Tensor& x) {
      const Int channels = x.dim(-1) / groups;
      return sliceAlong(x, x.rank() - 1, group * channels, (group + 1) * channels);
    };
    results.push_back(op(partOf(a), partOf(b)));
  }
  return concat(results, -1);
}

}  // namespace argand::ops
