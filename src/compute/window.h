#pragma once

#include <algorithm>
#include <array>

#include "core/types.h"

namespace argand::compute {

/// A filter sliding along one axis: at output o, tap k lies on input
/// `o * stride + k * dilation - before`.
struct WindowAxis {
  Index input = 1, filter = 1, stride = 1, dilation = 1, before = 0, output = 1;

  /// The taps or outputs in [begin, end).
  struct Range {
    Index begin, end;
  };

  [[nodiscard]] Index position(Index at, Index tap) const {
    return at * stride + tap * dilation - before;
  }

  /// The taps that lie on the input, not on its padding.
  [[nodiscard]] Range tapsInside(Index at) const {
    const Index first = position(at, 0);
    if (first >= 0 && position(at, filter - 1) < input) return {0, filter};
    const Index begin = first < 0 ? (-first - 1) / dilation + 1 : 0;
    const Index end = first < input ? std::min(filter, (input - first - 1) / dilation + 1) : 0;
    return {begin, std::max(begin, end)};
  }

  /// The outputs at which a tap lies on the input.
  [[nodiscard]] Range outputsReaching(Index tap) const {
    const Index first = position(0, tap);
    const Index begin = first < 0 ? (-first - 1) / stride + 1 : 0;
    const Index end = first < input ? std::min(output, (input - first - 1) / stride + 1) : 0;
    return {begin, std::max(begin, end)};
  }

  [[nodiscard]] bool isPadded() const { return before > 0 || after() > 0; }

  /// The padding after the input that the last output reaches; negative if it falls short.
  [[nodiscard]] Index after() const { return position(output - 1, filter - 1) + 1 - input; }
};

/// A filter sliding over [batch, depth, height, width, channels]. Images have a depth of one.
struct Window {
  Index batch, channels;
  std::array<WindowAxis, 3> axes;

  [[nodiscard]] const WindowAxis& depth() const { return axes[0]; }
  [[nodiscard]] const WindowAxis& height() const { return axes[1]; }
  [[nodiscard]] const WindowAxis& width() const { return axes[2]; }
  [[nodiscard]] Index outputRows() const { return batch * depth().output * height().output; }

  /// Calls `visit(inputRow, filterRow)` for the rows of the filter that lie on the input.
  template <class Visit>
  void forEachRowInside(Index outputRow, const Visit& visit) const {
    const Index y = outputRow % height().output;
    const Index z = outputRow / height().output % depth().output;
    const Index image = outputRow / height().output / depth().output;
    const WindowAxis::Range layers = depth().tapsInside(z);
    const WindowAxis::Range rows = height().tapsInside(y);
    for (Index layer = layers.begin; layer < layers.end; ++layer) {
      const Index top = (image * depth().input + depth().position(z, layer)) * height().input;
      for (Index row = rows.begin; row < rows.end; ++row) {
        visit(top + height().position(y, row), layer * height().filter + row);
      }
    }
  }
};

}  // namespace argand::compute
