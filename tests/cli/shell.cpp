#include "tests/cli/shell.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <cstring>
#include <map>

namespace bplg::test {
namespace {

const std::map<ElementType, std::string> codes = {
    {float32, "<f4"}, {float64, "<f8"}, {complex64, "<c8"}, {complex128, "<c16"}};

std::string tuple_of(const Dims& shape) {
  std::string tuple = detail::text(shape);
  return shape.size() == 1 ? tuple.insert(tuple.size() - 1, ",") : tuple;
}

std::map<std::string, std::string> files_in(const std::filesystem::path& folder) {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    files[entry.path().filename()] = entry.is_regular_file() ? read_file(entry) : "";
  }
  return files;
}

}  // namespace

std::string npy_with_header(std::string header, const std::string& data, int version) {
  std::string file = std::string("\x93NUMPY") + static_cast<char>(version) + '\0';
  const int length_bytes = version == 1 ? 2 : 4;
  while ((file.size() + length_bytes + header.size() + 1) % 64 != 0) header += ' ';
  header += '\n';
  for (int i = 0; i < length_bytes; ++i) file += static_cast<char>(header.size() >> (8 * i));
  return file + header + data;
}

std::string npy_file(const std::string& descr, const std::string& shape, const std::string& data,
                     bool fortran_order, int version) {
  return npy_with_header(detail::text("{'descr': '", descr, "', 'fortran_order': ",
                                      fortran_order ? "True" : "False", ", 'shape': ", shape, ", }"),
                         data, version);
}

Outcome Cli::run(const std::string& command) const {
  const TemporaryFolder streams;
  const ScopedVariable here("BPLG_TEST_HERE", folder.path());
  const ScopedVariable there("BPLG_TEST_STREAMS", streams.path());
  const ScopedVariable programs("BPLG_TEST_BIN", build_folder() / "bin");
  const int status = std::system((R"(cd "$BPLG_TEST_HERE" && PATH="$BPLG_TEST_BIN:$PATH" && ( )" + command +
                                  R"( ) </dev/null >"$BPLG_TEST_STREAMS/out" 2>"$BPLG_TEST_STREAMS/err")")
                                     .c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(streams / "out"),
          read_file(streams / "err")};
}

std::string Cli::succeed(const std::string& command) const {
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << command;
  EXPECT_EQ(outcome.err, "") << command;
  return outcome.out;
}

testing::AssertionResult Cli::fails(const std::string& command,
                                    std::initializer_list<std::string_view> words) const {
  write("out.npy", "an earlier result");
  const auto before = files_in(folder.path());
  const Outcome outcome = run(command);
  testing::AssertionResult failure = testing::AssertionFailure() << command << " said: " << outcome.err;
  if (outcome.status != 1 && outcome.status != 2) return failure << "and its status is " << outcome.status;
  if (outcome.err.rfind("bplg: ", 0) != 0 || outcome.err.find('\n') != outcome.err.size() - 1) {
    return failure << "which is not one line";
  }
  if (files_in(folder.path()) != before) return failure << "and changed or left a file";
  return mentions(outcome.err, words);
}

void Cli::save(const std::string& name, const Array& array) const {
  write(name, npy_file(codes.at(array.type()), tuple_of(array.shape()), array.bytes()));
}

Array Cli::load(const std::string& name) const {
  const std::string file = read_file(folder / name);
  const std::string header = file.substr(0, file.find('\n', 10) + 1);
  Dims shape;
  std::istringstream lengths(header.substr(header.find("'shape': (") + 10));
  for (Size length = 0; lengths >> length; lengths.ignore()) shape.push_back(length);
  for (const auto& [type, code] : codes) {
    if (header != npy_file(code, tuple_of(shape), "")) continue;
    Array array(type, shape);
    if (file.size() != header.size() + array.bytes().size()) break;
    std::memcpy(array.data(), file.data() + header.size(), file.size() - header.size());
    return array;
  }
  detail::fail<Error>(name, " is not as NumPy would write it: ", header);
}

}  // namespace bplg::test
