#pragma once

#include <concepts>
#include <exception>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include "core/dtype.h"
#include "core/types.h"

namespace argand {

/// The reason why an op refused its input. The op's caller puts the op's name in front of the
/// message, unless it is `verbatim`.
class Error : public std::exception {
 public:
  Error(std::string cause, bool verbatim) : cause_(std::move(cause)), verbatim_(verbatim) {}
  [[nodiscard]] const char* what() const noexcept override { return cause_.c_str(); }
  [[nodiscard]] bool verbatim() const { return verbatim_; }

 private:
  std::string cause_;
  bool verbatim_;
};

/// One part of a message. It is formatted only when thrown, which keeps checks small and cheap.
class MessagePart {
 public:
  explicit MessagePart(const char* text) : value_(text) {}
  explicit MessagePart(std::string_view text) : value_(text) {}
  explicit MessagePart(std::integral auto number) : value_(static_cast<Int>(number)) {}
  explicit MessagePart(double number) : value_(number) {}
  explicit MessagePart(DType dtype) : value_(dtype) {}
  explicit MessagePart(const Ints& list) : value_(&list) {}

  void appendTo(std::string& message) const;

 private:
  std::variant<const char*, std::string_view, Int, double, DType, const Ints*> value_;
};

/// Throws an Error whose message is the parts joined.
[[noreturn]] void throwError(std::initializer_list<MessagePart> parts, bool verbatim);

namespace detail {

/// How a part is passed: all integers as one type, other scalars by value, the rest by reference.
template <class Part, class Plain = std::decay_t<const Part>>
using Passed = std::conditional_t<std::integral<Plain>, Int,
                                  std::conditional_t<std::is_scalar_v<Plain>, Plain, const Plain&>>;

/// Out of line, so that a check is only a call. Messages with parts of the same types share it.
template <bool Verbatim, class... Parts>
[[noreturn, gnu::noinline]] void throwParts(Parts... parts) {
  throwError({MessagePart(parts)...}, Verbatim);
}

}  // namespace detail

/// Throws an Error made of text, numbers, dtypes and lists of integers.
template <class... Parts>
[[noreturn, gnu::always_inline]] inline void fail(const Parts&... parts) {
  detail::throwParts<false, detail::Passed<Parts>...>(parts...);
}

/// For the few messages that tfjs's specs fix to the letter, leaving no room for the op's name.
template <class... Parts>
[[noreturn, gnu::always_inline]] inline void failVerbatim(const Parts&... parts) {
  detail::throwParts<true, detail::Passed<Parts>...>(parts...);
}

/// Fails with that message unless the condition holds.
template <class... Parts>
[[gnu::always_inline]] inline void require(bool holds, const Parts&... parts) {
  if (!holds) fail(parts...);
}

}  // namespace argand
