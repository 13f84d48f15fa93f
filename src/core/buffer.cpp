#include "core/buffer.h"

#include "core/cache.h"

namespace argand {
namespace {

Int bytesAlive = 0;
Int lastCacheIdentity = 0;

}  // namespace

Buffer::Buffer(Int bytes) : shared_(new Shared{Block(bytes)}) { bytesAlive += bytes; }

Buffer Buffer::borrow(void* data) {
  Buffer borrowed;
  borrowed.shared_ = new Shared{Block(), data};
  return borrowed;
}

Buffer Buffer::symbol(Tracer& tracer, int number) {
  Buffer symbol = borrow(nullptr);
  symbol.shared_->tracer = &tracer;
  symbol.shared_->symbolNumber = number;
  return symbol;
}

void Buffer::refuseSymbol() { throw UnknownValues(); }

Buffer::~Buffer() {
  if (shared_ == nullptr || --shared_->owners > 0) return;
  if (shared_->cacheIdentity != 0) weightCache().dropOwner(shared_->cacheIdentity);
  bytesAlive -= shared_->block.bytes();
  delete shared_;
}

Int Buffer::cacheIdentity() const {
  if (shared_->cacheIdentity == 0) shared_->cacheIdentity = ++lastCacheIdentity;
  return shared_->cacheIdentity;
}

bool Buffer::isWantedAgain(int form) const {
  const std::uint32_t bit = 1U << form;
  return (std::exchange(shared_->formsWanted, shared_->formsWanted | bit) & bit) != 0;
}

Int Buffer::liveBytes() { return bytesAlive; }

}  // namespace argand
