#include "compute/generated/function.h"

#include <bit>
#include <utility>

#include "core/cache.h"
#include "core/hash.h"
#include "core/thread_pool.h"

#ifdef __wasm__
/// Compiles a module, and puts its export in this slot of the calling thread's table, or in a new
/// one if that is 0. Returns the slot, or 0 if it fails. See bindings/wasm.
extern "C" int installFunction(const char* module, int size, int slot);
#else
static int installFunction(const char* /*module*/, int /*size*/, int /*slot*/) { return 0; }
#endif

namespace argand::compute {
namespace {

using simd::Code;

bool isMemoryShared = false;

/// Slots whose functions have gone. It always has room for all slots, so adding one cannot fail.
std::vector<int>& freeSlots() {
  static std::vector<int> slots;
  return slots;
}

/// A module that imports the table as `m.t` and the memory as `m.m`, and exports the function as
/// `f`.
Code moduleOf(const Code& body) {
  using namespace std::string_view_literals;
  using namespace simd::opcodes;
  constexpr unsigned kTypes = 1, kImports = 2, kFunctions = 3, kExports = 7, kBodies = 10;
  constexpr unsigned kTable = 1, kMemory = 2, kSharedLimits = 3, kMostPages = 1 << 16;
  Code module, types, imports;
  types.add({2, kFunctionType, 2, kI32, kI32, 0, kFunctionType, 4, kI32, kI32, kI32, kI32, 0});
  imports.add({2, 1, 'm', 1, 't', kTable, kFunctionRef, 0, 0, 1, 'm', 1, 'm', kMemory});
  isMemoryShared ? imports.add({kSharedLimits, 0, kMostPages}) : imports.add({0, 0});
  module.append("\0asm\1\0\0\0"sv).add({kTypes}).addSized(types).add({kImports}).addSized(imports);
  module.add({kFunctions}).addSized(Code().add({1, 0}));
  module.add({kExports}).addSized(Code().add({1, 1, 'f', 0, 0}));
  module.add({kBodies}).addSized(Code().add({1}).addSized(body));
  return module;
}

}  // namespace

std::shared_ptr<const GeneratedFunction> GeneratedFunction::of(const Code& body) {
  // With 128 bits of hash, two bodies never share a key.
  std::uint64_t first = 1, second = 2;
  for (const unsigned char byte : body.bytes()) {
    first = mixBits(first + byte + 1);
    second = mixBits(second ^ first);
  }
  const Cache::Key key{
      0, CacheKind::GeneratedFunction, {std::bit_cast<Int>(first), std::bit_cast<Int>(second)}};
  auto function =
      planCache().obtain<GeneratedFunction>(key, [&] { return GeneratedFunction(body); });
  return function->slot_ != 0 ? function : nullptr;
}

void GeneratedFunction::expectSharedMemory() { isMemoryShared = true; }

GeneratedFunction::GeneratedFunction(const Code& body) : module_(moduleOf(body)) {
  static std::size_t slotCount = 0;
  std::vector<int>& free = freeSlots();
  slot_ = installFunction(module_.bytes().data(), std::ssize(module_.bytes()),
                          free.empty() ? 0 : free.back());
  if (slot_ == 0) return;
  free.empty() ? free.reserve(std::bit_ceil(++slotCount)) : free.pop_back();
}

GeneratedFunction::GeneratedFunction(GeneratedFunction&& other) noexcept
    : module_(std::move(other.module_)), slot_(std::exchange(other.slot_, 0)) {}

GeneratedFunction::~GeneratedFunction() {
  if (slot_ != 0) freeSlots().push_back(slot_);
}

GeneratedFunction::Pointer GeneratedFunction::pointer() const {
  const std::uint64_t bit = std::uint64_t{1} << ThreadPool::currentWorker();
  if ((installed_.load(std::memory_order_relaxed) & bit) == 0) {
    if (installFunction(module_.bytes().data(), std::ssize(module_.bytes()), slot_) == 0)
      return nullptr;
    installed_ |= bit;
  }
  // In WebAssembly, a pointer to a function is its slot.
  return std::bit_cast<Pointer>(static_cast<std::uintptr_t>(slot_));
}

}  // namespace argand::compute
