#include "bindings/arguments.h"

#include <cmath>

#include "core/error.h"

namespace argand::bindings {

// The refusals are out of line, so that the steps below need no stack frame and can be inlined.
namespace {

[[noreturn, gnu::noinline]] void refuseEnd(std::string_view name) {
  if (name.empty()) fail("an argument is missing");
  fail(name, " is cut short");
}

[[noreturn, gnu::noinline]] void refuseInteger(std::string_view name, double value) {
  require(value == std::floor(value), name, " must be a whole number, not ", value);
  fail(name, " is too large: ", value, " is past the size limit of ", kMaxElements);
}

}  // namespace

Tag Arguments::nextTag() const {
  if (message_.empty()) refuseEnd({});
  const double tag = message_.front();
  return tag >= 0 && tag < static_cast<double>(Tag::Other) ? static_cast<Tag>(tag) : Tag::Other;
}

double Arguments::take() {
  if (message_.empty()) refuseEnd(current_);
  const double value = message_.front();
  message_ = message_.subspan(1);
  return value;
}

void Arguments::begin(Tag expected, std::string_view description) {
  current_ = names_.substr(0, names_.find(' '));
  names_.remove_prefix(std::min(current_.size() + 1, names_.size()));
  const Tag given = nextTag();
  require(given == expected, current_, given == Tag::Absent ? " is missing: it" : "", " must be ",
          description);
  take();
}

Int Arguments::toInteger(double value) const {
  if (value != std::floor(value) || std::abs(value) > kMaxElements + 1.0)
    refuseInteger(current_, value);
  return static_cast<Int>(value);
}

Int Arguments::takeCount() {
  const Int count = toInteger(take());
  if (count < 0 || count > std::ssize(message_)) refuseEnd(current_);
  return count;
}

void Arguments::skip() { begin(Tag::Absent, "absent"); }

double Arguments::number() {
  begin(Tag::Number, "a number");
  return take();
}

Int Arguments::integer() {
  if (nextTag() != Tag::List) return toInteger(number());
  const Reals list = numbers();
  require(list.size() == 1, current_, " must be a number, not a list of ", list.size());
  return toInteger(list[0]);
}

Reals Arguments::numbers() {
  if (nextTag() == Tag::Number) return {number()};
  begin(Tag::List, "a list of numbers");
  Reals values(takeCount());
  for (double& value : values) value = take();
  return values;
}

Ints Arguments::integers() {
  if (nextTag() == Tag::Number) return {integer()};
  begin(Tag::List, "a list of numbers");
  Ints values(takeCount());
  for (Int& value : values) value = toInteger(take());
  return values;
}

std::string Arguments::text() {
  begin(Tag::Text, "a string");
  std::string characters(takeCount(), '?');
  for (char& character : characters) {
    if (const double code = take(); code > 0 && code < 128) character = static_cast<char>(code);
  }
  return characters;
}

Tensor Arguments::takeTensor() {
  const Int handle = toInteger(take());
  require(handle >= 0 && handle < std::ssize(tensors_) && tensors_[handle],
          "the tensor is disposed");
  const Tensor& stored = *tensors_[handle];
  lastTensor_ = &stored;
  ++tensorCount_;
  const Int dtype = toInteger(take());
  require(dtype >= 0 && dtype < kDTypeCount, current_, " has an unknown dtype");
  const Int rank = takeCount();
  require(rank <= kMaxRank, current_, " has rank ", rank, " and the limit is ", kMaxRank);
  Shape shape(rank);
  for (Int& extent : shape) extent = toInteger(take());
  require(stored.dtype() == static_cast<DType>(dtype), current_, " is stored as ", stored.dtype());
  return stored.withShape(std::move(shape));
}

Tensor Arguments::tensor() {
  begin(Tag::Tensor, "a tensor");
  return takeTensor();
}

Tensors Arguments::tensors() {
  begin(Tag::Tensors, "a list of tensors");
  Tensors list;
  for (Int left = takeCount(); left > 0; --left) list.push_back(takeTensor());
  return list;
}

bool Parameter<bool>::read(Arguments& arguments) {
  return bindings::read<std::optional<double>>(arguments).value_or(0) != 0;
}

Axis Parameter<Axis>::read(Arguments& arguments) {
  return bindings::read<std::optional<Int>>(arguments).value_or(0);
}

DType Parameter<DType>::read(Arguments& arguments) {
  return parseDType(bindings::read<std::optional<std::string>>(arguments).value_or("float32"));
}

DataFormat Parameter<DataFormat>::read(Arguments& arguments) {
  return parseFormat(bindings::read<std::optional<std::string>>(arguments).value_or("NHWC"));
}

}  // namespace argand::bindings
