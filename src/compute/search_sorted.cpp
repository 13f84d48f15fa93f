#include "compute/search_sorted.h"

namespace argand::compute {

void searchSorted(Side side, Index rows, Index length, Index perRow, const double* sorted,
                  const double* values, std::int32_t* out) {
  for (Index i = 0; i < rows * perRow; ++i) {
    const double* row = sorted + i / perRow * length;
    // This is not std::lower_bound, which subtracts pointers. In WebAssembly, that overflows for a
    // row of 2 GiB or more.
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
