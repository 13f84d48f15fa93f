#include "ops/image/images.h"

#include "core/data_format.h"
#include "core/error.h"

namespace argand::ops {

Images::Images(const Tensor& x, const char* name) : ImageSize{} {
  requireRank(x, 4, name);
  *this = Images(x.shape());
}

Images::Images(const Shape& shape) : ImageSize{} {
  const SpatialShape parts = spatialShapeOf(shape, DataFormat::NHWC);
  batch = static_cast<Index>(parts.batch);
  height = static_cast<Index>(parts.spatial[0]);
  width = static_cast<Index>(parts.spatial[1]);
  channels = static_cast<Index>(parts.channels);
}

Shape Images::resized(Int count, const Ints& size) const {
  require(size.size() == 2, "the new size must be [height, width], not ", size);
  Shape shape = shapeFromFormat(DataFormat::NHWC, {count, size, channels});
  elementCount(shape);
  return shape;
}

}  // namespace argand::ops
