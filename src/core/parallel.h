#pragma once

#include <cstddef>

#include "core/types.h"

namespace argand {

using RangeTask = void (*)(const void* body, Index begin, Index end, std::byte* scratch);

/// How many threads would share a loop of this many cycles that started now.
int threadsFor(double cycles);

/// The untyped part of parallelFor.
void runInRanges(Index count, double cyclesEach, Int scratchBytes, RangeTask task,
                 const void* body);

/// Calls `body(begin, end, scratch)` on ranges that cover [0, count): on several threads if
/// `cyclesEach`, a rough cost per item, makes that worthwhile. `scratch` is the thread's own.
///
/// A body must not allocate or throw, and an item's result must not depend on its range. A nested
/// loop runs on the thread that reaches it, and may ask for no scratch.
template <class T, class Body>
void parallelFor(Index count, double cyclesEach, Int scratchCount, const Body& body) {
  const RangeTask task = [](const void* erased, Index begin, Index end, std::byte* scratch) {
    (*static_cast<const Body*>(erased))(begin, end, reinterpret_cast<T*>(scratch));
  };
  runInRanges(count, cyclesEach, scratchCount * Int{sizeof(T)}, task, &body);
}

/// The same without scratch: `body(begin, end)`.
template <class Body>
void parallelFor(Index count, double cyclesEach, const Body& body) {
  parallelFor<std::byte>(count, cyclesEach, 0,
                         [&](Index begin, Index end, std::byte*) { body(begin, end); });
}

}  // namespace argand
