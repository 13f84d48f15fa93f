#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bindings/kernel.h"
#include "support/watched_heap.h"

namespace argand::testing {

struct TensorRecipe {
  DType dtype;
  Shape shape;

  /// Repeated to fill the tensor. Random if there are none.
  Reals values;
};

struct Argument {
  bindings::Tag tag = bindings::Tag::Absent;
  Reals numbers;
  std::string text;
  std::vector<TensorRecipe> tensors;
};

/// How a call reaches its kernel: at once, or as a program of that one call, which has all tensors
/// as inputs or all but the first as constants.
enum class Route : std::uint8_t { Direct, Program, ProgramWithConstants };

/// A call of a kernel, written as its name and then its arguments with spaces between:
///
///     2.5   [1,2]   'text'   _ for absent, as are all that are left out at the end
///     f[2,3]        a tensor: b bool, i int32, f float32, d float64, c and z complex, s string
///     i[3]=0,2,1    a tensor with its values
///     (f[2];f[3])   a list of tensors
struct Call {
  explicit Call(std::string_view written);

  /// In the same notation.
  [[nodiscard]] std::string written() const;

  const bindings::Kernel* kernel;
  std::vector<Argument> arguments;
  Route route = Route::Direct;
};

struct Outcome {
  /// Empty if the call succeeded.
  std::string error;

  /// The reply, and then the bytes of each tensor in it.
  std::string result;
  Int allocations = 0;
};

/// Makes the call as a host does, in a new Session with empty caches. Fails the test if the call
/// leaks, changes an input, or gives an error that is empty.
Outcome perform(const Call& call, const HeapRules& rules = {});

struct ReplayCost {
  Int allocationsBeyondResults;
  bool hasOpaqueStep;
};

/// That of the second replay of a valid call, whose route is a program.
ReplayCost replayCostOf(const Call& call);

/// Fails each allocation of a valid call in turn, both alone and with all later ones. The call must
/// give its usual result or say that memory ran out, and then work when made again. Of those
/// that build a large program, an even sample is tried.
void checkEveryAllocationFailure(const Call& call);

}  // namespace argand::testing
