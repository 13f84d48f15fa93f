#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "core/error.h"

namespace argand {

/// One spelling of an option, and what it means.
template <class Value>
struct Choice {
  const char* name;
  Value value;
};

/// The value whose name is `text`. Otherwise throws an error that lists the names allowed for the
/// option called `what`. It is out of line, so that all enums of one size share its code.
template <class Value>
[[gnu::noinline]] Value choose(const char* what, std::string_view text,
                               std::initializer_list<Choice<Value>> choices) {
  for (const Choice<Value>& choice : choices) {
    if (choice.name == text) return choice.value;
  }
  std::string listed;
  for (const Choice<Value>& choice : choices) listed.append(" '").append(choice.name).append("',");
  fail(what, " must be one of", listed, " not '", text, "'");
}

}  // namespace argand
