// Every failure is an exception derived from Error.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace bplg {

/// The base of every exception that bplg throws. Its message is one line that names the cause and, where
/// there is one, the fix.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A shape, axis, type or option that the call cannot take.
class ArgumentError : public Error {
 public:
  using Error::Error;
};

/// A policy that cannot run, or a tuning file that cannot be read.
class PolicyError : public Error {
 public:
  using Error::Error;
};

/// A missing or failing driver, compiler or GPU.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// Host or device memory ran out.
class MemoryError : public Error {
 public:
  using Error::Error;
};

/// A compiler rejected a kernel, or the header of one of its operators was not embedded. The message goes on
/// with the compiler's log.
class CompileError : public Error {
 public:
  using Error::Error;
};

namespace detail {

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

template <class Kind = ArgumentError, class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw Kind(text(parts...));
}

}  // namespace detail
}  // namespace bplg
