// A fixture that runs shell commands in a new folder, with the built `bplg` first on the PATH.
#pragma once

#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/transform.hpp"

namespace bplg::test {

struct Outcome {
  int status;
  std::string out, err;
};

// A .npy file, from the parts of its header.
std::string npy_file(const std::string& descr, const std::string& shape, const std::string& data,
                     bool fortran_order = false, int version = 1);
std::string npy_with_header(std::string header, const std::string& data, int version = 1);

class Cli : public testing::Test {
 protected:
  Outcome run(const std::string& command) const;

  // Returns what it printed.
  std::string succeed(const std::string& command) const;

  // It exits with a failure and one line that has these words, and changes no file: out.npy is there to see.
  testing::AssertionResult fails(const std::string& command,
                                 std::initializer_list<std::string_view> words) const;

  void write(const std::string& name, const std::string& bytes) const { write_file(folder / name, bytes); }

  // Row-major arrays of the four floating types.
  void save(const std::string& name, const Array& array) const;
  Array load(const std::string& name) const;

  TemporaryFolder folder;
};

}  // namespace bplg::test
