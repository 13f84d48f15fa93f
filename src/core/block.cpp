#include "core/block.h"

#include <cstdint>
#include <new>

#include "core/cache.h"
#include "core/error.h"

namespace argand {
namespace {

// The 32-bit address space, less room for the stack and the program's own data.
constexpr Int kMaxBlockBytes = (Int{1} << 32) - (Int{1} << 24);

void* tryAllocate(Int bytes) {
  if (bytes < 0 || bytes > kMaxBlockBytes) return nullptr;
  const auto padded = static_cast<std::size_t>(bytes + kCacheLine + kReadSlack);
  if (void* memory = ::operator new(padded, std::nothrow)) return memory;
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
