// A worker lends its thread to the pool by instantiating this module on the shared memory and
// calling `enter` through the function table. It gets none of Emscripten's JavaScript, which is why
// parallel work may neither allocate nor throw.

#include <emscripten/bind.h>

#include <array>
#include <cstdint>

#include "core/block.h"
#include "core/thread_pool.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void _emscripten_stack_restore(void* top);
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void __wasm_init_tls(void* block);

namespace argand::bindings {
namespace {

constexpr Index kStackBytes = 1 << 18;

std::array<Block, ThreadPool::kMaxThreads> stacks;

/// Must have no stack frame: on entry, the stack pointer is still that of the main thread.
void enter(int seat) {
  _emscripten_stack_restore(stacks[seat].as<std::byte>() + kStackBytes);
  ThreadPool::instance().serve(seat);
}

/// Returns the table index of `enter`.
unsigned prepareSeats(int threads) {
  for (int seat = 1; seat < threads; ++seat) stacks[seat] = Block(kStackBytes);
  return reinterpret_cast<std::uintptr_t>(&enter);
}

}  // namespace

EMSCRIPTEN_BINDINGS(threads) {
  // Catching an exception needs the addresses of thread-local variables, which the linker leaves to
  // a thread runtime to fill in. Without this, every catch misses and the module traps.
  __wasm_init_tls(__builtin_wasm_tls_base());

  using emscripten::function;
  function("prepareSeats", prepareSeats);
  function("setThreads", +[](int threads) { ThreadPool::instance().setThreads(threads); });
  function("lentChunks", +[] { return ThreadPool::instance().lentChunks(); });
  function("dismissThreads", +[] { ThreadPool::instance().dismiss(); });
}

}  // namespace argand::bindings
