#include "compute/search_sorted.h"

namespace argand::compute {

void searchSorted(Side side, Index rows, Index length, Index perRow, const double* sorted,
                  const double* values, std::int32_t* out) {
  for (Index i = 0; i < rows * perRow; ++i) {
    const double* row = sorted + i / perRow * length;
    // The search uses positions, since in WebAssembly pointers 2 GiB apart have a negative
    // difference.
    Index low = 0;
    for (Index high = length; low < high;) {
      const Index middle = low + (high - low) / 2;
      if (side == Side::Right ? row[middle] <= values[i] : row[middle] < values[i]) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    out[i] = static_cast<std::int32_t>(low);
  }
}

}  // namespace argand::compute
