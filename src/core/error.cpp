#include "core/error.h"

#include <cmath>
#include <cstdlib>

namespace argand {
namespace {

void append(std::string& message, std::string_view text) { message += text; }
void append(std::string& message, DType dtype) { message += infoOf(dtype).name; }

void append(std::string& message, Int number) {
  if (number < 0) message += '-';
  if (number / 10 != 0) append(message, std::abs(number / 10));
  message += static_cast<char>('0' + std::abs(number % 10));
}

/// To 15 digits. printf would add 5 KB to the download, and std::to_chars far more.
void append(std::string& message, double number) {
  if (number < 0) message += '-';
  const double size = std::abs(number);
  if (!std::isfinite(size)) return append(message, std::isnan(size) ? "nan" : "inf");
  if (size < 1e16 && size == std::floor(size)) return append(message, static_cast<Int>(size));

  constexpr int kDigits = 15;
  const auto exponent = static_cast<Int>(std::floor(std::log10(size)));
  // In two steps, since one power of ten could overflow.
  const auto shift = static_cast<double>(kDigits - 1 - exponent), half = std::floor(shift / 2);
  std::string digits;
  append(digits,
         static_cast<Int>(std::round(size * std::pow(10, half) * std::pow(10, shift - half))));
  // Rounding may have made a digit more.
  const Int wholeDigits = exponent + 1 + std::ssize(digits) - kDigits;
  const bool isPlain = wholeDigits > -4 && wholeDigits < kDigits;
  const Int point = isPlain ? wholeDigits : 1;
  if (point <= 0) append(message, std::string_view("0.000", 2 - point));
  while (digits.back() == '0' && std::ssize(digits) > point) digits.pop_back();
  for (Int i = 0; i < std::ssize(digits); ++i) {
    if (i == point && i > 0) message += '.';
    message += digits[i];
  }
  if (isPlain) return;
  message += wholeDigits > 0 ? "e+" : "e";
  append(message, wholeDigits - 1);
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
