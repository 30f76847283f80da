// Assertions on errors: their kind, their words, and that they take one line.
#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>

namespace bplg::test {

inline testing::AssertionResult mentions(const std::string& message,
                                         std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    if (message.find(part) == std::string::npos) {
      return testing::AssertionFailure() << "'" << part << "' is not in: " << message;
    }
  }
  return testing::AssertionSuccess();
}

// EXPECT_TRUE(fails_with<PolicyError>([&] { ... }, {"entry 2", "did you mean"}));
template <class Kind, class Action>
testing::AssertionResult fails_with(Action action, std::initializer_list<std::string_view> parts) {
  try {
    action();
  } catch (const Kind& error) {
    const std::string message = error.what();
    if (message.find('\n') != std::string::npos)
      return testing::AssertionFailure() << "not one line: " << message;
    return mentions(message, parts);
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace bplg::test
