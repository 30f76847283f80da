#include "cli/npy_header.hpp"

#include <charconv>
#include <set>

namespace bplg::cli {
namespace {

using detail::fail;

constexpr char native_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

// A piece of the file, fit to print.
std::string quoted(std::string_view text) {
  std::string shown(text.substr(0, 24));
  std::replace_if(
      shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return '\'' + shown + '\'';
}

std::string read_bytes(std::istream& stream, Size count) {
  std::string bytes(count, '\0');
  if (!stream.read(bytes.data(), count)) fail("the file is truncated: it ends inside its header");
  return bytes;
}

void read_magic(std::istream& stream) {
  std::string start(npy_magic.size(), '\0');
  start.resize(stream.read(start.data(), static_cast<Size>(start.size())).gcount());
  if (start.empty()) fail("the file is empty; expected a .npy file");
  if (start == npy_magic.substr(0, start.size())) return;
  const auto begins = [&](std::string_view prefix) { return start.compare(0, prefix.size(), prefix) == 0; };
  if (begins("PK\x03\x04"))
    fail("this is a .npz archive, not a .npy file; unzip it and give one of its arrays");
  if (begins("\x1f\x8b")) fail("this is a gzip file, not a .npy file; decompress it first");
  if (begins("\x80")) fail("this looks like a pickle, which is never read; write the array with numpy.save");
  fail("this is not a .npy file; write one with numpy.save");
}

class Literal {
 public:
  explicit Literal(std::string_view text) : rest_(text) {}

  bool accept(std::string_view token) {
    skip_space();
    if (rest_.substr(0, token.size()) != token) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) malformed(quoted(token));
  }

  void expect_end() {
    skip_space();
    if (!rest_.empty()) malformed("its end");
  }

  std::string_view string() {
    const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
    const std::size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) malformed("a string");
    const std::string_view value = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return value;
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) malformed("True or False");
    return false;
  }

  Size length() {
    skip_space();
    Size value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc() || value < 0) malformed("a length from 0 to 2^63 - 1");
    rest_.remove_prefix(end - rest_.data());
    accept("L");  // as Python 2 wrote it
    return value;
  }

  // Items with commas between them, and perhaps after the last.
  template <class Item>
  void list(std::string_view open, std::string_view close, const Item& item) {
    expect(open);
    while (!accept(close)) {
      item();
      if (!accept(",")) return expect(close);
    }
  }

 private:
  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  [[noreturn]] void malformed(const std::string& wanted) const {
    fail("the header is malformed: expected ", wanted, " at ", rest_.empty() ? "its end" : quoted(rest_));
  }

  std::string_view rest_;
};

void parse_type(Literal& literal, NpyHeader& header) {
  if (literal.accept("[")) fail("the array holds records; save one field of numbers");
  const std::string_view whole = literal.string();
  std::string_view code = whole;
  if (code.find_first_of("<>|=") == 0) {
    header.swapped = (code[0] == '<' || code[0] == '>') && code[0] != native_order;
    code.remove_prefix(1);
  }
  if (code.substr(0, 1) == "O")
    fail("the array holds pickled Python objects, which are never read; save numbers");
  if (code == "f12" || code == "f16" || code == "c24" || code == "c32") {
    fail("the array holds long doubles; convert it to float64 or complex128");
  }
  static const std::set<std::string_view> known = {"b1", "i1", "i2", "i4", "i8", "u1", "u2",
                                                   "u4", "u8", "f2", "f4", "f8", "c8", "c16"};
  if (known.count(code) == 0) {
    fail("the array's type is ", quoted(whole), "; expected booleans, integers, or real or complex numbers");
  }
  header.kind = code[0];
  header.element_bytes = std::stoi(std::string(code.substr(1)));
}

NpyHeader parse(std::string_view text) {
  NpyHeader header;
  Literal literal(text);
  std::set<std::string_view> seen;
  literal.list("{", "}", [&] {
    const std::string_view key = literal.string();
    literal.expect(":");
    if (!seen.insert(key).second) fail("the header has ", quoted(key), " twice");
    if (key == "descr") {
      parse_type(literal, header);
    } else if (key == "fortran_order") {
      header.column_major = literal.boolean();
    } else if (key == "shape") {
      literal.list("(", ")", [&] { header.shape.push_back(literal.length()); });
    } else {
      fail("the header has the unknown key ", quoted(key));
    }
  });
  literal.expect_end();
  for (const char* key : {"descr", "fortran_order", "shape"}) {
    if (seen.count(key) == 0) fail("the header lacks ", quoted(key));
  }
  detail::checked_count(header.shape);
  return header;
}

}  // namespace

ElementType NpyHeader::type() const {
  if (kind == 'c') return element_bytes == 8 ? ElementType::complex64 : ElementType::complex128;
  return kind == 'f' && element_bytes <= 4 ? ElementType::float32 : ElementType::float64;
}

std::string NpyHeader::type_name() const {
  if (kind == 'b') return "bool";
  const char* const stem = kind == 'i' ? "int" : kind == 'u' ? "uint" : kind == 'f' ? "float" : "complex";
  return detail::text(stem, 8 * element_bytes);
}

NpyHeader read_npy_header(std::istream& stream) {
  read_magic(stream);
  const std::string version = read_bytes(stream, 2);
  const int major = static_cast<unsigned char>(version[0]);
  const int minor = static_cast<unsigned char>(version[1]);
  if (major < 1 || major > 3 || minor != 0) {
    fail("the file has .npy version ", major, '.', minor, "; expected 1.0, 2.0 or 3.0");
  }
  Size length = 0;
  int shift = 0;
  for (const unsigned char byte : read_bytes(stream, major == 1 ? 2 : 4)) {
    length |= Size{byte} << shift;
    shift += 8;
  }
  if (length > max_npy_header_bytes) {
    fail("the header claims ", length, " bytes; the limit is ", max_npy_header_bytes);
  }
  return parse(read_bytes(stream, length));
}

std::string npy_header_bytes(ElementType type, const Dims& shape, bool column_major) {
  if (detail::holds_halves(type) && type != ElementType::float16)
    fail("a .npy file cannot hold ", name_of(type));
  // NumPy's code for a type is the first letter of its name, and its size.
  std::string text =
      detail::text("{'descr': '", native_order, name_of(type)[0], size_of(type),
                   "', 'fortran_order': ", column_major ? "True" : "False", ", 'shape': ", shape);
  if (shape.size() == 1) text.insert(text.size() - 1, ",");
  text += ", }";
  // The elements begin at a multiple of 64 bytes.
  constexpr std::size_t before_text = npy_magic.size() + 4;
  text.append(63 - (before_text + text.size()) % 64, ' ') += '\n';
  const char fields[] = {1, 0, static_cast<char>(text.size() % 256), static_cast<char>(text.size() / 256)};
  return std::string(npy_magic).append(fields, sizeof fields) + text;
}

}  // namespace bplg::cli
