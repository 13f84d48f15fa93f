#include "bindings/kernel.h"

#include <vector>

namespace argand::bindings {

Kernels allKernels() {
  static const std::vector<Kernel> all = [] {
    std::vector<Kernel> rows;
    for (const Kernels family : {
             functorKernels(),
             elementwiseKernels(),
             movementKernels(),
             imageKernels(),
             searchKernels(),
             sparseKernels(),
             dataFormatKernels(),
             reductionKernels(),
             networkKernels(),
             spectralKernels(),
             signalKernels(),
             loopKernels(),
             extensionKernels(),
         }) {
      for (const Kernel& row : family) rows.push_back(row);
    }
    return rows;
  }();
  return all;
}

}  // namespace argand::bindings
