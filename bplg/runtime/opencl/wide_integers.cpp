#include <bplg/runtime/opencl/wide_integers.hpp>

#include <algorithm>

namespace bplg::detail::opencl {
namespace {

constexpr Scalar word{Scalar::integer, 32};
constexpr Scalar two_words{Scalar::integer, 64};

[[noreturn]] void refuse_wide(std::string_view what) { refuse(what, " on an integer of over 64 bits"); }

}  // namespace

Lanes wide_literal(const Type& type, std::string_view decimal) {
  const Size sign = decimal[0] == '-' ? -1 : 1;
  std::vector<unsigned> words(type.count);
  for (const char digit : decimal.substr(sign < 0 ? 1 : 0)) {
    if (digit < '0' || digit > '9') refuse("the constant ", decimal);
    Size carry = sign * (digit - '0');
    for (unsigned& each : words) {
      carry += Size{10} * each;
      each = static_cast<unsigned>(carry);
      carry >>= 32;
    }
  }
  Lanes lanes;
  for (const unsigned each : words) lanes.push_back(constant_lane(word, each));
  return lanes;
}

Lanes wide_binary(std::string_view operation, const Lanes& a, const Lanes& b) {
  const auto count = static_cast<Size>(a.size());
  const auto at = [&](Size i) { return i >= 0 && i < count ? a[i] : constant_lane(word, 0); };
  Lanes result;
  for (Size i = 0; i < count; ++i) {
    if (operation == "and" || operation == "or" || operation == "xor") {
      result.push_back(binary(operation, a[i], b[i]));
    } else if ((operation == "shl" || operation == "lshr") && b[0].constant) {
      const Size first = 32 * i + static_cast<Size>(*b[0].constant) * (operation == "shl" ? -1 : 1);
      const Lanes arguments{at((first >> 5) + 1), at(first >> 5), constant_lane(word, first & 31)};
      result.push_back(called("llvm.fshr.i32", arguments, word).front());
    } else {
      refuse_wide(operation);
    }
  }
  return result;
}

Lane wide_compared(std::string_view predicate, const Lanes& a, const Lanes& b) {
  if (a.size() == 1) return compared(predicate, a[0], b.at(0));
  if (predicate != "eq" && predicate != "ne") refuse_wide(predicate);
  Lane differing = constant_lane(word, 0);
  for (const Lane& each : wide_binary("xor", a, b)) differing = binary("or", differing, each);
  return compared(predicate, differing, constant_lane(word, 0));
}

Lanes wide_converted(std::string_view operation, Lanes x, const Type& to) {
  if (operation != "trunc" && operation != "zext") refuse_wide(operation);
  if (x.size() == 1) x = reinterpreted({converted("zext", x[0], two_words)}, word, 2);
  x.resize(std::max<Size>(to.count, 2), constant_lane(word, 0));
  if (to.shape == Type::wide) return x;
  return {converted("trunc", reinterpreted(x, two_words, 1).front(), to.lane)};
}

}  // namespace bplg::detail::opencl
