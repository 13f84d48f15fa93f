#include "core/error.h"

#include <array>
#include <cinttypes>
#include <cstdio>

namespace argand {
namespace {

void append(std::string& message, std::string_view text) { message += text; }
void append(std::string& message, DType dtype) { message += infoOf(dtype).name; }

void append(std::string& message, Int number) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%" PRId64, number);
  message += text.data();
}

/// This avoids std::to_chars, whose tables would add 50 KB to the download.
void append(std::string& message, double number) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.15g", number);
  message += text.data();
}

void append(std::string& message, const Ints* list) {
  message += '[';
  for (const Int& value : *list) {
    if (&value != list->data()) message += ',';
    append(message, value);
  }
  message += ']';
}

}  // namespace

void MessagePart::appendTo(std::string& message) const {
  std::visit([&](auto value) { append(message, value); }, value_);
}

void throwError(std::initializer_list<MessagePart> parts, bool verbatim) {
  std::string message;
  for (const MessagePart& part : parts) part.appendTo(message);
  throw Error(std::move(message), verbatim);
}

}  // namespace argand
