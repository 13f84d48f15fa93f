#include "core/block.h"

#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>

#include "core/cache.h"
#include "core/error.h"

namespace argand {
namespace {

// The 32-bit address space, less room for the stack and the program's own data.
constexpr Int kMaxBlockBytes = (Int{1} << 32) - (Int{1} << 24);

constexpr std::size_t kLargeBlockBytes = 16 << 20;
constexpr std::size_t kLeastRoomBelow = 256 << 10;
constexpr std::size_t kNewRoomBelow = 4 << 20;

/// Keeps free room below a large block, for the small allocations that come while it lives. They
/// would otherwise go above it, and one that lasts would split the heap once the block is freed.
void* allocateLarge(std::size_t bytes) {
  void* volatile room = std::malloc(kLeastRoomBelow);
  void* volatile more = std::malloc(kNewRoomBelow);
  // If the two are neighbours, the first came from the open end of the heap and not from a gap.
  const auto distance =
      reinterpret_cast<std::uintptr_t>(more) - reinterpret_cast<std::uintptr_t>(room);
  if (distance > kLeastRoomBelow + kCacheLine) std::free(std::exchange(more, nullptr));
  void* memory = ::operator new(bytes, std::nothrow);
  std::free(more);
  std::free(room);
  return memory;
}

void* tryAllocate(Int bytes) {
  if (bytes < 0 || bytes > kMaxBlockBytes) return nullptr;
  const auto padded = static_cast<std::size_t>(bytes + kCacheLine + kReadSlack);
  void* memory =
      padded < kLargeBlockBytes ? ::operator new(padded, std::nothrow) : allocateLarge(padded);
  if (memory != nullptr) return memory;
  clearCaches();
  return ::operator new(padded, std::nothrow);
}

}  // namespace

Block::Block(Int bytes) : memory_(tryAllocate(bytes)), bytes_(bytes) {
  require(memory_ != nullptr, "out of memory: cannot allocate a size of ", bytes, " bytes");
  const auto address = reinterpret_cast<std::uintptr_t>(memory_.get());
  start_ = static_cast<std::byte*>(memory_.get()) + (-address % kCacheLine);
}

}  // namespace argand
