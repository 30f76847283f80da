#include "cli/npy.hpp"

#include <bplg/runtime/replace_file.hpp>
#include <bplg/runtime/system.hpp>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>

namespace bplg::cli {
namespace {

using detail::fail;

constexpr Size chunk = 16384;

template <class Read>
auto with_file(const std::string& path, const Read& read) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) fail("cannot read ", path, ": it is a folder");
  std::ifstream stream(path, std::ios::binary);
  if (!stream) fail("cannot read ", path, ": ", std::strerror(errno));
  try {
    return read(stream);
  } catch (const Error& error) {
    fail<Error>(path, ": ", error.what());
  }
}

// None for a pipe.
std::optional<Size> bytes_left(std::istream& stream) {
  const std::streampos here = stream.tellg();
  if (here < 0) return std::nullopt;
  const Size left = stream.seekg(0, std::ios::end).tellg() - here;
  stream.seekg(here);
  return left;
}

Size data_bytes(const NpyHeader& header) {
  return detail::checked_count(header.shape) * header.element_bytes;
}

void check_size(const NpyHeader& header, Size present) {
  if (present >= data_bytes(header)) return;
  fail("the file is truncated: the shape ", header.shape, " needs ", data_bytes(header),
       " bytes of data, but it holds ", present);
}

template <class Stored, class Wanted = double>
void widen(const char* bytes, Size count, char* destination) {
  for (Size i = 0; i < count; ++i) {
    Stored value;
    std::memcpy(static_cast<void*>(&value), bytes + i * sizeof value, sizeof value);
    reinterpret_cast<Wanted*>(destination)[i] = static_cast<Wanted>(value);
  }
}

template <class Integer>
void refuse_rounding(const char* bytes, Size count) {
  for (Size i = 0; i < count; ++i) {
    Integer value;
    std::memcpy(&value, bytes + i * sizeof value, sizeof value);
    const auto rounded = static_cast<double>(value);
    // The greatest integers round up to a power of two that their type does not hold.
    const bool fits = rounded < static_cast<double>(std::numeric_limits<Integer>::max());
    if (!fits || static_cast<Integer>(rounded) != value) {
      fail("float64 would round the integer ", value,
           "; if that will do, save the array as floats, or give --dtype to a transform or to convolve");
    }
  }
}

// Changes `bytes`.
void decode(const NpyHeader& header, char* bytes, Size count, char* destination, Rounding rounding) {
  const int size = header.element_bytes;
  const int part = header.kind == 'c' ? size / 2 : size;
  for (Size i = 0; header.swapped && i < count * size; i += part) std::reverse(bytes + i, bytes + i + part);
  for (Size i = 0; header.kind == 'b' && i < count; ++i) bytes[i] = static_cast<char>(bytes[i] != 0);

  if (header.kind == 'f' && size == 2) return widen<Half, float>(bytes, count, destination);
  if (header.kind == 'f' || header.kind == 'c') {
    std::memcpy(destination, bytes, count * size);
    return;
  }
  if (size == 8 && rounding == Rounding::refused)
    (header.kind == 'i' ? refuse_rounding<std::int64_t> : refuse_rounding<std::uint64_t>)(bytes, count);
  static constexpr decltype(&widen<int>) integers[2][4] = {
      {widen<std::uint8_t>, widen<std::uint16_t>, widen<std::uint32_t>, widen<std::uint64_t>},
      {widen<std::int8_t>, widen<std::int16_t>, widen<std::int32_t>, widen<std::int64_t>}};
  integers[header.kind == 'i' ? 1 : 0][__builtin_ctz(size)](bytes, count, destination);
}

// A pipe's length is known only once it has been read, and it may never end. So this takes the data, and only
// enough of what follows to tell what that is.
std::stringstream read_pipe(const NpyHeader& header, std::istream& pipe) {
  if (!detail::fits_in_memory(2 * data_bytes(header))) {
    fail<MemoryError>("an array of shape ", header.shape, " is held twice while it is read from a pipe, ",
                      "which takes more memory than this machine has");
  }
  std::stringstream copy;
  copy.exceptions(std::ios::badbit);
  std::vector<char> bytes(chunk);
  for (Size wanted = data_bytes(header) + static_cast<Size>(npy_magic.size()); wanted > 0 && pipe;) {
    wanted -= pipe.read(bytes.data(), std::min(chunk, wanted)).gcount();
    copy.write(bytes.data(), pipe.gcount());
  }
  return copy;
}

HostArray read_data(const NpyHeader& header, std::istream& stream, Rounding rounding, bool piped = false) {
  const std::optional<Size> left = bytes_left(stream);
  if (!left) {
    std::stringstream copy = read_pipe(header, stream);
    return read_data(header, copy, rounding, true);
  }
  check_size(header, *left);

  HostArray array(header.type(), header.shape, header.column_major);
  std::vector<char> bytes(chunk * header.element_bytes);
  for (Size first = 0; first < array.size(); first += chunk) {
    const Size count = std::min(chunk, array.size() - first);
    if (!stream.read(bytes.data(), count * header.element_bytes)) fail("reading the file's data failed");
    decode(header, bytes.data(), count, static_cast<char*>(array.data()) + first * size_of(array.type()),
           rounding);
  }

  // Several arrays may be saved to one file, and the first is the one that NumPy loads. Anything else there
  // means that the header does not describe the data, as after a transfer in text mode.
  const Size extra = *left - data_bytes(header);
  std::string next(npy_magic.size(), '\0');
  if (extra > 0 && (!stream.read(next.data(), static_cast<Size>(next.size())) || next != npy_magic)) {
    fail("the file is damaged: it holds ", piped ? "at least " : "", extra, " bytes more than the shape ",
         header.shape, " needs");
  }
  return array;
}

}  // namespace

HostArray read_npy(std::istream& stream, Rounding rounding) {
  return read_data(read_npy_header(stream), stream, rounding);
}

HostArray read_npy(const std::string& path, Rounding rounding) {
  return with_file(path, [&](std::istream& stream) { return read_npy(stream, rounding); });
}

NpyHeader read_npy_header(const std::string& path) {
  return with_file(path, [](std::istream& stream) {
    NpyHeader header = read_npy_header(stream);
    if (const std::optional<Size> left = bytes_left(stream)) check_size(header, *left);
    return header;
  });
}

void write_npy(const std::string& path, const HostArray& array) {
  const bool column_major = array.strides() != detail::row_major_strides(array.shape());
  detail::replace_file(path, {npy_header_bytes(array.type(), array.shape(), column_major),
                              {static_cast<const char*>(array.data()),
                               static_cast<std::size_t>(array.size()) * size_of(array.type())}});
}

}  // namespace bplg::cli
