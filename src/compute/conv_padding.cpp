#include "compute/conv_padding.h"

#include "compute/copy_run.h"
#include "core/parallel.h"
#include "core/shape.h"

namespace argand::compute {
namespace {

void writeZeros(float* to, Index count) {
  for (Index i = 0; i < count; i += 4) simd::storeUpTo(to + i, simd::Floats{}, count - i);
}

}  // namespace

ConvPadding::ConvPadding(const Window& window) : original_(window), padded_(window) {
  const auto isInside = [](const WindowAxis& axis) {
    return axis.before == 0 && axis.after() <= 0;
  };
  if (std::ranges::all_of(window.axes, isInside)) return;
  Shape shape{window.batch, window.channels};
  for (int i = 0; i < 3; ++i) {
    const WindowAxis& axis = window.axes[i];
    const Int read = Int{axis.filter} * axis.output;
    const Int spanned = Int{axis.before} + axis.input + axis.after();
    isGathered_[i] = std::max<Int>(axis.before, 0) + std::max<Int>(axis.after(), 0) > read;
    shape.push_back(isGathered_[i] ? read : spanned);
    const auto length = static_cast<Index>(shape.back());
    padded_.axes[i] =
        isGathered_[i]
            ? WindowAxis{length, axis.filter, 1, axis.output, 0, axis.output}
            : WindowAxis{length, axis.filter, axis.stride, axis.dilation, 0, axis.output};
  }
  count_ = elementCount(shape);
}

Index ConvPadding::sourceOf(int axis, Index position) const {
  const WindowAxis& along = original_.axes[axis];
  if (!isGathered_[axis]) return position - along.before;
  return along.position(position % along.output, position / along.output);
}

void ConvPadding::copyRow(const float* from, float* to) const {
  const Index channels = original_.channels, width = original_.width().input,
              length = padded_.width().input;
  if (isGathered_[2]) {
    for (Index x = 0; x < length; ++x, to += channels) {
      const Index source = sourceOf(2, x);
      source >= 0 && source < width ? copyRun(to, from + source * channels, channels)
                                    : writeZeros(to, channels);
    }
    return;
  }
  const Index before = original_.width().before;
  const Index begin = std::clamp<Index>(before, 0, length),
              end = std::clamp(before + width, begin, length);
  writeZeros(to, begin * channels);
  if (begin < end)
    copyRun(to + begin * channels, from + (begin - before) * channels, (end - begin) * channels);
  writeZeros(to + end * channels, (length - end) * channels);
}

const float* ConvPadding::apply(const float* in, float* scratch) const {
  if (count_ == 0) return in;
  const Index depth = padded_.depth().input, height = padded_.height().input;
  const Index rowLength = padded_.width().input * padded_.channels;
  parallelFor(padded_.batch * depth * height, 0.3 * rowLength, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      const Index z = sourceOf(0, row / height % depth), y = sourceOf(1, row % height);
      float* to = scratch + row * rowLength;
      if (z < 0 || z >= original_.depth().input || y < 0 || y >= original_.height().input) {
        writeZeros(to, rowLength);
        continue;
      }
      const Index source =
          (row / height / depth * original_.depth().input + z) * original_.height().input + y;
      copyRow(in + source * original_.width().input * original_.channels, to);
    }
  });
  return scratch;
}

}  // namespace argand::compute
