#include "support/watched_heap.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <optional>

#include "core/block.h"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#endif

namespace argand::testing {
namespace {

// Not atomic: workers must not allocate, and ThreadSanitizer reports any that does.
std::optional<HeapRules> activeRules;
Int requestCount = 0;
std::atomic<Int> liveBytes = 0;

/// Lies before each allocation, which it leaves aligned as a Block wants.
struct alignas(kCacheLine) Header {
  std::size_t bytes;
  std::optional<std::uint8_t> slackPaint;
};

bool refuses(std::size_t bytes) {
  if (!activeRules) return false;
  const Int number = requestCount++;
  return bytes > activeRules->largest ||
         (number >= activeRules->firstFailure && number <= activeRules->lastFailure);
}

void* allocate(std::size_t bytes, bool isBlock) {
  if (refuses(bytes)) return nullptr;
  const bool isGuarded = isBlock && activeRules;
  // The room that a Block leaves for its alignment goes unused, so it need not exist.
  if (isGuarded) bytes -= kCacheLine;
  void* memory = nullptr;
  if (posix_memalign(&memory, kCacheLine, sizeof(Header) + bytes) != 0) return nullptr;
  auto* header = new (memory) Header{bytes, {}};
  if (isGuarded) {
    header->slackPaint = activeRules->paint;
    std::memset(static_cast<void*>(header + 1), activeRules->paint, bytes);
  }
  ASAN_POISON_MEMORY_REGION(header, sizeof(Header));
  liveBytes += static_cast<Int>(bytes);
  return header + 1;
}

void release(void* memory) {
  if (memory == nullptr) return;
  Header* header = static_cast<Header*>(memory) - 1;
  ASAN_UNPOISON_MEMORY_REGION(header, sizeof(Header));
  const std::uint8_t* end = static_cast<std::uint8_t*>(memory) + header->bytes;
  if (header->slackPaint && std::count(end - kReadSlack, end, *header->slackPaint) != kReadSlack) {
    std::fputs("Something wrote past the end of a Block.\n", stderr);
    std::abort();
  }
  liveBytes -= static_cast<Int>(header->bytes);
  std::free(header);
}

}  // namespace

WatchedHeap::WatchedHeap(const HeapRules& rules) {
  activeRules = rules;
  requestCount = 0;
}

WatchedHeap::~WatchedHeap() { activeRules.reset(); }

Int WatchedHeap::requests() { return requestCount; }

Int bytesInUse() { return liveBytes; }

}  // namespace argand::testing

void* operator new(std::size_t bytes) {
  if (void* memory = argand::testing::allocate(bytes, false)) return memory;
  throw std::bad_alloc();
}

// Of the code under test, only Block uses this form.
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return argand::testing::allocate(bytes, true);
}

void operator delete(void* memory) noexcept { argand::testing::release(memory); }
void operator delete(void* memory, std::size_t) noexcept { argand::testing::release(memory); }

// Aborting lets Catch2 say which call a sanitizer stopped.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "abort_on_error=1"; }
extern "C" const char* __ubsan_default_options() { return "abort_on_error=1:print_stacktrace=1"; }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
