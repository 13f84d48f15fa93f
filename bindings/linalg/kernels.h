#pragma once

#include "bindings/kernel.h"

namespace argand::bindings {

/// The table of the linear algebra module. A row has the name of its function.
Kernels linalgKernels();

}  // namespace argand::bindings
