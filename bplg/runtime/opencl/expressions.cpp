#include <bplg/runtime/opencl/expressions.hpp>

#include <bplg/core/half.hpp>

#include <algorithm>
#include <charconv>

namespace bplg::detail::opencl {
namespace {

using Bits = unsigned long long;

constexpr Scalar boolean{Scalar::integer, 1};

// In a formula, a, b and c stand for the operands if $ precedes them, and for their signed values after %.
// $w is the width of the first, and $h that of its variable.
struct Formula {
  std::string_view name, text;
};

// clang-format off
constexpr Formula binaries[] = {
    {"add", "$a + $b"}, {"sub", "$a - $b"}, {"mul", "$a * $b"}, {"udiv", "$a / $b"}, {"urem", "$a % $b"},
    {"sdiv", "%a / %b"}, {"srem", "%a % %b"}, {"shl", "$a << $b"}, {"lshr", "$a >> $b"}, {"ashr", "%a >> $b"},
    {"and", "$a & $b"}, {"or", "$a | $b"}, {"xor", "$a ^ $b"},
    {"fadd", "$a + $b"}, {"fsub", "$a - $b"}, {"fmul", "$a * $b"}, {"fdiv", "$a / $b"}, {"frem", "fmod($a, $b)"}};

constexpr Formula conversions[] = {
    {"trunc", "$a"}, {"zext", "$a"}, {"sext", "%a"}, {"fptrunc", "$a"}, {"fpext", "$a"}, {"fptoui", "$a"},
    {"fptosi", "$a"}, {"uitofp", "$a"}, {"sitofp", "%a"}, {"ptrtoint", "(size_t)$a"}, {"ptrtoaddr", "(size_t)$a"},
    {"inttoptr", "(size_t)$a"}, {"addrspacecast", "$a"}};

constexpr Formula integer_predicates[] = {
    {"eq", "$a == $b"}, {"ne", "$a != $b"},
    {"ugt", "$a > $b"}, {"uge", "$a >= $b"}, {"ult", "$a < $b"}, {"ule", "$a <= $b"},
    {"sgt", "%a > %b"}, {"sge", "%a >= %b"}, {"slt", "%a < %b"}, {"sle", "%a <= %b"}};

// Those with u also hold for a NaN.
constexpr Formula floating_predicates[] = {
    {"oeq", "$a == $b"}, {"one", "$a < $b | $a > $b"}, {"ord", "$a == $a & $b == $b"},
    {"ogt", "$a > $b"}, {"oge", "$a >= $b"}, {"olt", "$a < $b"}, {"ole", "$a <= $b"},
    {"ueq", "!($a < $b | $a > $b)"}, {"une", "$a != $b"}, {"uno", "$a != $a | $b != $b"},
    {"ugt", "!($a <= $b)"}, {"uge", "!($a < $b)"}, {"ult", "!($a >= $b)"}, {"ule", "!($a > $b)"}};

constexpr Formula intrinsics[] = {
    {"fmuladd", "$a * $b + $c"}, {"maxnum", "fmax($a, $b)"}, {"minnum", "fmin($a, $b)"},
    {"umax", "max($a, $b)"}, {"umin", "min($a, $b)"}, {"smax", "max(%a, %b)"}, {"smin", "min(%a, %b)"},
    {"abs", "abs(%a)"}, {"ucmp", "($a > $b) - ($a < $b)"}, {"scmp", "(%a > %b) - (%a < %b)"},
    {"usub.sat", "sub_sat($a, $b)"}, {"uadd.sat", "$a + min($b, ~$a << $h - $w >> $h - $w)"},
    {"sadd.sat", "add_sat(%a << $h - $w, %b << $h - $w) >> $h - $w"},
    {"ssub.sat", "sub_sat(%a << $h - $w, %b << $h - $w) >> $h - $w"}, {"ldexp", "ldexp($a, %b)"},
    {"ctpop", "popcount($a)"}, {"ctlz", "clz($a) - ($h - $w)"}, {"cttz", "$a == 0 ? $w : popcount(~$a & $a - 1)"},
    {"fshl", "$c % $w == 0 ? $a : $a << $c % $w | $b >> $w - $c % $w"},
    {"fshr", "$c % $w == 0 ? $b : $b >> $c % $w | $a << $w - $c % $w"}};

// The same in LLVM, libm and OpenCL.
constexpr std::string_view functions[] = {
    "fma", "fabs", "copysign", "sqrt", "exp", "exp2", "exp10", "log", "log2", "log10", "pow",
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh",
    "floor", "ceil", "trunc", "rint", "round", "mul_hi", "get_local_id", "get_group_id"};

// The classes of llvm.is.fpclass, by bit, from the third. The first two are NaN's kinds, which need not differ.
constexpr std::string_view classes[] = {
    "isinf($a) & $a < 0", "isnormal($a) & $a < 0", "!isnormal($a) & isfinite($a) & $a < 0", "$a == 0 & signbit($a)",
    "$a == 0 & !signbit($a)", "!isnormal($a) & isfinite($a) & $a > 0", "isnormal($a) & $a > 0", "isinf($a) & $a > 0"};
// clang-format on

template <std::size_t N>
const Formula* find(const Formula (&table)[N], std::string_view name) {
  const auto* found = std::find_if(table, table + N, [&](const Formula& each) { return each.name == name; });
  return found != table + N ? found : nullptr;
}

int held_bits(Scalar type) { return type.bits <= 32 ? 32 : 64; }
Bits mask_of(int bits) { return ~Bits{0} >> (64 - bits); }

std::string unsigned_text(Bits value, Scalar type) {
  return std::to_string(value) + (held_bits(type) == 32 ? "u" : "ul");
}

std::string filled(std::string_view formula, const Lanes& operands) {
  std::string result;
  for (std::size_t i = 0; i < formula.size(); ++i) {
    const char letter = i + 1 < formula.size() ? formula[i + 1] : ' ';
    if ((formula[i] != '$' && formula[i] != '%') || letter == ' ') {
      result += formula[i];
      continue;
    }
    const auto index = static_cast<std::size_t>(letter <= 'c' ? letter - 'a' : 0);
    if (index >= operands.size()) refuse("a call with too few arguments");
    const Lane& x = operands[index];
    result += letter == 'w'       ? std::to_string(x.type.bits)
              : letter == 'h'     ? std::to_string(held_bits(x.type))
              : formula[i] == '%' ? with_sign(x)
              : x.type == boolean ? "(uint)" + x.text
                                  : x.text;
    ++i;
  }
  return result;
}

// Converts, and clears the upper bits.
Lane as_lane(Scalar type, const std::string& expression, std::string_view space = {}) {
  if (type.kind == Scalar::integer && type.bits != held_bits(type)) {
    return {type, text("((", held_as({type.kind, held_bits(type)}), ")(", expression, ") & ",
                       unsigned_text(mask_of(type.bits), type), ')')};
  }
  return {type, text("((", held_as(type, space), ")(", expression, "))"), space};
}

template <class T, class... Format>
std::optional<T> parsed(std::string_view token, Format... format) {
  T value{};
  const auto result = std::from_chars(token.data(), token.data() + token.size(), value, format...);
  if (result.ec != std::errc() || result.ptr != token.data() + token.size()) return std::nullopt;
  return value;
}

// Reverses the order of the groups of `group` bits.
std::string reversed(const Lane& x, int group) {
  std::string terms = "0";
  for (int from = 0; from < x.type.bits; from += group)
    terms += text(" | (", x.text, " >> ", from, " & ", mask_of(group), ") << ", x.type.bits - group - from);
  return terms;
}

std::string class_test(const Lanes& arguments) {
  const std::optional<Bits> wanted = arguments.back().constant;
  if (!wanted || *wanted % 4 % 3 != 0) refuse("a test for one kind of NaN");
  std::string terms = *wanted % 4 == 3 ? "isnan($a)" : "0";
  for (std::size_t bit = 0; bit < std::size(classes); ++bit) {
    if ((*wanted >> (bit + 2) & 1) != 0) terms += text(" | (", classes[bit], ')');
  }
  return terms;
}

}  // namespace

std::string held_as(Scalar type, std::string_view space) {
  if (type.kind == Scalar::pointer) return text(space.empty() ? global_space : space, " char*");
  if (type.kind == Scalar::floating) return type.bits == 32 ? "float" : "double";
  return type.bits == 1 ? "bool" : type.bits <= 32 ? "uint" : "ulong";
}

std::string stored_as(Scalar type) {
  if (type.kind == Scalar::floating) return held_as(type);
  return type.bits == 8 ? "uchar" : type.bits == 16 ? "ushort" : type.bits == 32 ? "uint" : "ulong";
}

Lane constant_lane(Scalar type, Bits bits) {
  bits &= mask_of(type.bits);
  if (type.kind == Scalar::pointer) return {type, "0"};
  const std::string number = unsigned_text(bits, type);
  return {
      type, type.kind == Scalar::integer ? number : text("as_", held_as(type), '(', number, ')'), {}, bits};
}

Lane literal_lane(Scalar type, std::string_view token) {
  if (type.kind == Scalar::integer) {
    if (token == "true" || token == "false") return constant_lane(type, token == "true" ? 1 : 0);
    if (const auto value = parsed<Size>(token)) return constant_lane(type, *value);
  }
  if (type.kind == Scalar::floating) {
    // A float is written as the double of the same value: in decimal if that is short, else by its bits.
    const auto bits = token.substr(0, 2) == "0x" ? parsed<Bits>(token.substr(2), 16) : std::nullopt;
    if (const auto value = bits ? bit_cast<double>(*bits) : parsed<double>(token)) {
      return constant_lane(
          type, type.bits == 64 ? bit_cast<Bits>(*value) : bit_cast<unsigned>(static_cast<float>(*value)));
    }
  }
  refuse("the constant ", token);
}

std::string with_sign(const Lane& x) {
  const int spare = held_bits(x.type) - x.type.bits;
  const char* const type = held_bits(x.type) == 32 ? "int" : "long";
  if (spare == 0) return text('(', type, ')', x.text);
  return text("((", type, ")((u", type, ')', x.text, " << ", spare, ") >> ", spare, ')');
}

bool is_binary(std::string_view operation) { return find(binaries, operation) != nullptr; }
bool is_conversion(std::string_view operation) { return find(conversions, operation) != nullptr; }

Lane binary(std::string_view operation, const Lane& a, const Lane& b) {
  return as_lane(a.type, filled(find(binaries, operation)->text, {a, b}));
}

Lane converted(std::string_view operation, const Lane& x, Scalar to) {
  if (x.type.kind == Scalar::pointer && to.kind == Scalar::pointer) return x;
  // Only so can every pointer that comes from an integer, or from memory, be taken for a global one.
  if (!x.space.empty() && x.space != global_space) refuse("a ", x.space, " pointer that escapes");
  const char* const sign = operation != "fptosi" ? "" : held_bits(to) == 32 ? "(int)" : "(long)";
  return as_lane(to, sign + filled(find(conversions, operation)->text, {x}),
                 to.kind == Scalar::pointer ? global_space : "");
}

Lane compared(std::string_view predicate, const Lane& a, const Lane& b) {
  if (a.type.kind == Scalar::pointer) {
    if (!a.space.empty() && !b.space.empty() && a.space != b.space)
      refuse("a comparison of a ", a.space, " pointer with a ", b.space, " one");
    const Scalar address{Scalar::integer, 64};
    return compared(predicate, as_lane(address, "(size_t)" + a.text), as_lane(address, "(size_t)" + b.text));
  }
  const Formula* formula = a.type.kind == Scalar::floating ? find(floating_predicates, predicate)
                                                           : find(integer_predicates, predicate);
  if (formula == nullptr) refuse("the comparison ", predicate);
  return {boolean, text('(', filled(formula->text, {a, b}), ')')};
}

Lanes reinterpreted(const Lanes& from, Scalar to, Size count) {
  const Scalar old = from.front().type;
  if (old == to) return from;
  if (old.kind == Scalar::pointer || to.kind == Scalar::pointer ||
      old.bits * static_cast<Size>(from.size()) != to.bits * count) {
    refuse("a reinterpretation of a pointer, or of another size");
  }
  const std::string wide = held_as({Scalar::integer, std::max({old.bits, to.bits, 32})});
  Lanes result;
  for (Size first = 0; first < count * to.bits; first += to.bits) {
    std::string terms;
    for (Size i = first / old.bits; i * old.bits < first + to.bits; ++i) {
      const char* const to_bits = old.kind != Scalar::floating ? "" : old.bits == 32 ? "as_uint" : "as_ulong";
      const Size shift = i * old.bits - first;
      terms += text(terms.empty() ? "(" : " | (", wide, ')', to_bits, '(', from[i].text, ')');
      if (shift != 0) terms += text(shift > 0 ? " << " : " >> ", std::abs(shift));
    }
    const Lane bits = as_lane({Scalar::integer, to.bits}, terms);
    result.push_back(to.kind == Scalar::integer ? bits : Lane{to, text("as_", held_as(to), bits.text)});
  }
  return result;
}

Lanes called(std::string_view function, const Lanes& arguments, Scalar result) {
  std::string_view name = function;
  const bool is_intrinsic = name.substr(0, 5) == "llvm.";
  // An intrinsic's name ends in its types, such as .i32 or .v2f64, and libm's for float in f.
  if (is_intrinsic) {
    name.remove_prefix(5);
    while (name.back() >= '0' && name.back() <= '9' && name.find('.') != std::string_view::npos)
      name = name.substr(0, name.rfind('.'));
  } else if (result == Scalar{Scalar::floating, 32} && name.back() == 'f') {
    name.remove_suffix(1);
  }
  if (arguments.empty()) refuse("a call of ", function);
  const auto lane = [&](std::string_view formula) { return as_lane(result, filled(formula, arguments)); };

  if (std::find(std::begin(functions), std::end(functions), name) != std::end(functions))
    return {lane(text(name, std::string_view("($a, $b, $c").substr(0, 4 * arguments.size() - 1), ')'))};
  if (!is_intrinsic) refuse("a call of ", function, ", which has no definition here or is recursive");
  if (const Formula* formula = find(intrinsics, name)) return {lane(formula->text)};
  if (name == "bitreverse" || name == "bswap") return {lane(reversed(arguments[0], name == "bswap" ? 8 : 1))};
  if (name == "is.fpclass") return {lane(class_test(arguments))};
  if (name.size() > 4 && name.substr(4) == ".with.overflow" && is_binary(name.substr(1, 3))) {
    const Lane wrapped = lane(find(binaries, name.substr(1, 3))->text);
    if (const Formula* saturating = find(intrinsics, text(name.substr(0, 4), ".sat")))
      return {wrapped, compared("ne", wrapped, lane(saturating->text))};
    if (name == "umul.with.overflow")
      return {wrapped,
              {boolean, filled("($a != 0 && $c / $a != $b)", {arguments[0], arguments.back(), wrapped})}};
  }
  refuse("the intrinsic ", function);
}

}  // namespace bplg::detail::opencl
