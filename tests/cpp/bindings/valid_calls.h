#pragma once

#include "support/call.h"

namespace argand::testing {

/// At least one small call of every kernel, and one for each path that an op chooses between.
const std::vector<Call>& validCalls();

}  // namespace argand::testing
