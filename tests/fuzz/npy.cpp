// Any bytes are either refused, or give an array that the file was large enough to hold and whose header can
// be written and read back. A pipe gives what a file gives.
#include "cli/npy.hpp"

#include <cstdint>
#include <cstring>
#include <optional>

#include "tests/fuzz/require.hpp"

namespace bplg::cli {
namespace {

class Pipe : public std::stringbuf {
 public:
  using std::stringbuf::stringbuf;

 protected:
  pos_type seekoff(off_type, std::ios::seekdir, std::ios::openmode) override { return -1; }
};

template <class Buffer>
std::optional<HostArray> read_through(const std::string& bytes) {
  Buffer buffer(bytes);
  std::istream stream(&buffer);
  try {
    return read_npy(stream);
  } catch (const Error& error) {
    fuzz::require_readable(error);
    return std::nullopt;
  }
}

void check_reading(const std::string& bytes) {
  const std::optional<HostArray> array = read_through<std::stringbuf>(bytes);
  const std::optional<HostArray> piped = read_through<Pipe>(bytes);
  fuzz::require(array.has_value() == piped.has_value(), "a pipe is judged as a file is");
  if (!array) return;
  fuzz::require(array->size() <= static_cast<Size>(bytes.size()), "the file holds every element");
  fuzz::require(std::memcmp(array->data(), piped->data(), array->size() * size_of(array->type())) == 0,
                "a pipe gives the same elements");

  std::istringstream written(npy_header_bytes(array->type(), array->shape(), false));
  const NpyHeader header = read_npy_header(written);
  fuzz::require(header.type() == array->type() && header.shape == array->shape(), "a header reads back");
}

}  // namespace
}  // namespace bplg::cli

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  bplg::cli::check_reading(std::string(data, data + size));
  return 0;
}
