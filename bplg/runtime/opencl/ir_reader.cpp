#include <bplg/runtime/opencl/ir_reader.hpp>

#include <algorithm>
#include <charconv>

namespace bplg::detail::opencl {
namespace {

// clang-format off
constexpr std::string_view hints[] = {
    "nuw", "nsw", "nusw", "exact", "disjoint", "nneg", "samesign", "inbounds", "contract", "fast", "nnan", "ninf",
    "nsz", "arcp", "afn", "reassoc", "tail", "notail", "spir_func", "noundef", "nonnull", "signext", "zeroext",
    "noalias", "nocapture", "readonly", "readnone", "writeonly", "immarg"};
constexpr std::string_view hints_with_arguments[] = {
    "range", "dereferenceable", "dereferenceable_or_null", "captures", "nofpclass", "addrspace"};
// clang-format on

template <class List>
bool is_among(std::string_view word, const List& list) {
  return std::find(std::begin(list), std::end(list), word) != std::end(list);
}

bool is_in_word(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '.' ||
         c == '-' || c == '+' || c == '$';
}

// A word, a %name, an @name or a #number; any of those in quotes, or a c"string"; or one other character.
std::size_t token_length(std::string_view rest) {
  std::size_t end = rest[0] == '%' || rest[0] == '@' || rest[0] == '#' || rest.substr(0, 2) == "c\"" ? 1 : 0;
  if (rest.substr(end, 1) == "\"") return std::min(rest.find('"', end + 1), rest.size() - 1) + 1;
  while (end < rest.size() && is_in_word(rest[end])) ++end;
  return std::max<std::size_t>(end, 1);
}

Size power_of_two_from(Size n) {
  Size power = 1;
  while (power < n) power *= 2;
  return power;
}

}  // namespace

Type Type::of(Scalar lane) {
  const Size bytes = power_of_two_from(divide_up(lane.bits, 8));
  return {scalar, lane, 1, {}, {}, bytes, bytes};
}

Type Type::member(Size i) const {
  if (shape == none || shape == scalar || (shape == structure && (i < 0 || i >= count)))
    refuse("a member that its type lacks");
  return shape == vector || shape == wide ? of(lane) : members[shape == array ? 0 : i];
}

Size Type::offset(Size i) const { return shape == structure ? offsets.at(i) : i * member(i).bytes; }

std::vector<std::pair<Scalar, Size>> Type::lanes() const {
  if (shape == scalar) return {{lane, 0}};
  std::vector<std::pair<Scalar, Size>> all;
  for (Size i = 0; i < count; ++i) {
    for (const auto& [each, within] : member(i).lanes()) all.emplace_back(each, offset(i) + within);
  }
  return all;
}

Module::Module(std::string_view ir, std::string_view function) {
  const std::string head = text('@', function, '(');
  bool inside = false;
  while (!ir.empty()) {
    std::size_t end = std::min(ir.find('\n'), ir.size());
    // A switch has a line for each case.
    if (inside && ir.substr(0, 9) == "  switch ") end = std::min(ir.find('\n', ir.find(']')), ir.size());
    const std::string_view line = ir.substr(0, end);
    ir.remove_prefix(std::min(end + 1, ir.size()));
    if (line.empty()) continue;
    if (line == "}") inside = false;
    if (inside) body.push_back(line);
    if (line.substr(0, 7) == "define ") inside = line.find(head) != std::string_view::npos;
    if (const std::size_t name = token_length(line); line[0] == '%' || line[0] == '@')
      definitions[line.substr(0, name)] = line.substr(std::min(name + 3, line.size()));
  }
  if (body.empty()) refuse("a module without the function ", function);
}

Reader::Reader(std::string_view line, const Module& module) : module_(module) {
  for (std::size_t at = 0; (at = line.find_first_not_of(" \n", at)) != std::string_view::npos;) {
    const std::string_view token = line.substr(at, token_length(line.substr(at)));
    at += token.size();
    if (token == "!" && !tokens_.empty() && tokens_.back() == ",") tokens_.pop_back();
    if (token == "!" || token == ";") break;
    if (token[0] != '#') tokens_.push_back(token);
  }
}

std::string_view Reader::peek(std::size_t ahead) const {
  return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : "";
}

std::string_view Reader::take() {
  if (at_end()) refuse("a line that ends early");
  return tokens_[next_++];
}

bool Reader::accept(std::string_view token) {
  if (peek() != token) return false;
  ++next_;
  return true;
}

void Reader::expect(std::string_view token) {
  if (!accept(token)) refuse('"', peek(), "\" in place of \"", token, '"');
}

Size Reader::number() {
  const std::string_view token = take();
  Size value = 0;
  const auto parsed = std::from_chars(token.data(), token.data() + token.size(), value);
  if (parsed.ec != std::errc() || parsed.ptr != token.data() + token.size())
    refuse('"', token, "\" in place of a number");
  return value;
}

Size Reader::skip_hints() {
  for (Size alignment = 1;;) {
    if (accept("align")) {
      alignment = number();
    } else if (is_among(peek(), hints_with_arguments)) {
      while (take() != ")") {
      }
    } else if (is_among(peek(), hints)) {
      take();
    } else {
      return alignment;
    }
  }
}

Type Reader::structure(bool packed) {
  Type type{Type::structure};
  for (; !accept("}"); accept(",")) {
    const Type& member = type.members.emplace_back(this->type());
    const Size alignment = packed ? 1 : member.alignment;
    type.offsets.push_back(round_up(type.bytes, alignment));
    type.bytes = type.offsets.back() + member.bytes;
    type.alignment = std::max(type.alignment, alignment);
    ++type.count;
  }
  if (packed) expect(">");
  type.bytes = round_up(type.bytes, type.alignment);
  return type;
}

Type Reader::type() {
  skip_hints();
  const std::string_view word = take();
  if (word == "void") return {};
  if (word == "float" || word == "double") return Type::of({Scalar::floating, word == "float" ? 32 : 64});
  if (word == "ptr") {
    if (accept("addrspace")) next_ = std::min(next_ + 3, tokens_.size());
    return Type::of({Scalar::pointer, 64});
  }
  if (word == "{" || (word == "<" && accept("{"))) return structure(word == "<");
  if (word == "[" || word == "<") {
    const Size count = number();
    expect("x");
    const Type element = type();
    expect(word == "[" ? "]" : ">");
    if (word == "[") return {Type::array, {}, count, {element}, {}, count * element.bytes, element.alignment};
    if (element.shape != Type::scalar) refuse("a vector of wide integers");
    const Size bytes = power_of_two_from(count * element.bytes);
    return {Type::vector, element.lane, count, {}, {}, bytes, bytes};
  }
  if (const auto named = module_.definitions.find(word); named != module_.definitions.end()) {
    Reader definition(named->second, module_);
    definition.expect("type");
    return definition.type();
  }
  int bits = 0;
  const char* const end = word.data() + word.size();
  if (word[0] != 'i' || std::from_chars(word.data() + 1, end, bits).ptr != end || bits < 1 ||
      (bits > 64 && bits % 32 != 0))
    refuse('"', word, "\" as a type");
  if (bits <= 64) return Type::of({Scalar::integer, bits});
  // SPIR aligns them as it does 64 bits.
  return {Type::wide, {Scalar::integer, 32}, bits / 32, {}, {}, round_up(bits / 8, 8), 8};
}

}  // namespace bplg::detail::opencl
