#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "core/data_format.h"
#include "core/tensor.h"

namespace argand::bindings {

/// A call's arguments arrive as one array of doubles: for each a tag, and then
///
///     Absent   nothing               Text     a length and character codes
///     Number   the value             Tensor   a handle, a dtype, a rank and dimensions
///     List     a length and values   Tensors  a count and that many tensors, without tags
///     Other    nothing: the host could not express the value
enum class Tag : std::uint8_t { Absent, Number, List, Text, Tensor, Tensors, Other };

/// Reads those arguments in order, naming the parameter when one is of the wrong kind.
class Arguments {
 public:
  /// A tensor's handle is its position in `tensors`.
  Arguments(std::span<const double> message, std::string_view names,
            std::span<const OptionalTensor> tensors)
      : message_(message), names_(names), tensors_(tensors) {}

  [[nodiscard]] Tag nextTag() const;
  [[nodiscard]] bool isFinished() const { return message_.empty() && names_.empty(); }

  /// The stored tensor behind the one that has been read, or null if there were none or several.
  [[nodiscard]] const Tensor* onlyTensor() const {
    return tensorCount_ == 1 ? lastTensor_ : nullptr;
  }

  void skip();
  double number();

  /// A list of one reads as its number.
  Int integer();

  /// A lone number reads as a list of one.
  Reals numbers();
  Ints integers();
  std::string text();
  Tensor tensor();
  Tensors tensors();

 private:
  void begin(Tag expected, std::string_view description);
  double take();
  Int takeCount();
  Int toInteger(double value) const;
  Tensor takeTensor();

  std::span<const double> message_;
  std::string_view names_;
  std::string_view current_;
  std::span<const OptionalTensor> tensors_;
  const Tensor* lastTensor_ = nullptr;
  int tensorCount_ = 0;
};

/// How a parameter of type T is read. A type made of several arguments specialises this.
template <class T>
struct Parameter;

template <class T>
T read(Arguments& arguments) {
  return Parameter<T>::read(arguments);
}

template <auto Method, Tag Kind>
struct ReadBy {
  static constexpr Tag kTag = Kind;
  static auto read(Arguments& arguments) { return (arguments.*Method)(); }
};

// clang-format off
template <> struct Parameter<double> : ReadBy<&Arguments::number, Tag::Number> {};
template <> struct Parameter<Int> : ReadBy<&Arguments::integer, Tag::Number> {};
template <> struct Parameter<Reals> : ReadBy<&Arguments::numbers, Tag::List> {};
template <> struct Parameter<Ints> : ReadBy<&Arguments::integers, Tag::List> {};
template <> struct Parameter<std::string> : ReadBy<&Arguments::text, Tag::Text> {};
template <> struct Parameter<std::string_view> : Parameter<std::string> {};
template <> struct Parameter<Tensor> : ReadBy<&Arguments::tensor, Tag::Tensor> {};
template <> struct Parameter<Tensors> : ReadBy<&Arguments::tensors, Tag::Tensors> {};
// clang-format on

template <class T>
struct Parameter<std::optional<T>> {
  static std::optional<T> read(Arguments& arguments) {
    if (arguments.nextTag() != Tag::Absent) return Parameter<T>::read(arguments);
    arguments.skip();
    return std::nullopt;
  }
};

/// The alternative that the argument's tag names, or else the first.
template <class First, class... Others>
struct Parameter<std::variant<First, Others...>> {
  static std::variant<First, Others...> read(Arguments& arguments) {
    return readAs<Others...>(arguments);
  }

 private:
  template <class T, class... Rest>
  static std::variant<First, Others...> readAs(Arguments& arguments) {
    if (arguments.nextTag() == Parameter<T>::kTag) return Parameter<T>::read(arguments);
    if constexpr (sizeof...(Rest) > 0) {
      return readAs<Rest...>(arguments);
    } else {
      return Parameter<First>::read(arguments);
    }
  }
};

/// A base for the Parameter of a struct whose listed members are one argument each.
template <class Struct, auto... Members>
struct Fields {
  static Struct read(Arguments& arguments) {
    Struct value{};
    ((value.*Members = bindings::read<std::remove_cvref_t<decltype(value.*Members)>>(arguments)),
     ...);
    return value;
  }
};

/// False when absent.
template <>
struct Parameter<bool> {
  static bool read(Arguments& arguments);
};

/// 0 when absent.
template <>
struct Parameter<Axis> {
  static Axis read(Arguments& arguments);
};

/// float32 when absent.
template <>
struct Parameter<DType> {
  static DType read(Arguments& arguments);
};

/// NHWC when absent.
template <>
struct Parameter<DataFormat> {
  static DataFormat read(Arguments& arguments);
};

}  // namespace argand::bindings
