// cvt. A conversion that is not one of the common few takes two steps, through a 64-bit integer or a double,
// which holds its source exactly; so it rounds once, in the mode that the instruction names.
#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>

#include "instructions/decoder.hpp"

namespace sim {
namespace {

template <class To, class From>
To cast(From a) {
  return static_cast<To>(a);
}

// The value of a type that lies in the low bits of `a`, extended to 64 bits.
template <class To, class From>
To extend(From a, uint32_t type_code) {
  const auto type = static_cast<Type>(type_code);
  const uint32_t spare = 64 - bits_of(type);
  const uint64_t top = uint64_t{a} << spare;
  return static_cast<To>(is_signed(type) ? static_cast<uint64_t>(static_cast<int64_t>(top) >> spare)
                                         : top >> spare);
}

uint64_t highest(Type type) { return ~uint64_t{0} >> (64 - bits_of(type) + (is_signed(type) ? 1 : 0)); }
int64_t lowest(Type type) { return is_signed(type) ? static_cast<int64_t>(~highest(type)) : 0; }

uint64_t clamp_integer(uint64_t a, uint32_t signed_source, uint32_t type_code) {
  const auto type = static_cast<Type>(type_code);
  const auto value = static_cast<int64_t>(a);
  if (signed_source != 0 && value < 0) return to_bits(std::max(value, lowest(type)));
  return std::min(a, highest(type));
}

// Saturates. A NaN gives 0, or the top bit alone if either type has 64 bits.
template <class To>
To to_integer(double a, uint32_t type_code, uint32_t from_double) {
  const auto type = static_cast<Type>(type_code);
  if (std::isnan(a)) return from_double != 0 || bits_of(type) == 64 ? To{1} << (bits_of(type) - 1) : 0;
  const double whole = std::nearbyint(a);
  if (whole <= static_cast<double>(lowest(type))) return static_cast<To>(lowest(type));
  if (whole >= static_cast<double>(highest(type))) return static_cast<To>(highest(type));
  return whole < 0 ? static_cast<To>(static_cast<int64_t>(whole)) : static_cast<To>(whole);
}

// The directions are those of .rni, .rzi, .rmi and .rpi.
double to_whole(double a, uint32_t direction) {
  if (direction < 2) return direction == 0 ? std::nearbyint(a) : std::trunc(a);
  return direction == 2 ? std::floor(a) : std::ceil(a);
}

double flush_and_widen(float a) { return std::fpclassify(a) == FP_SUBNORMAL ? std::copysign(0.0F, a) : a; }

// The 16-bit formats, by their fraction bits: 10 for f16 and 7 for bf16.
template <int Fraction>
struct Short {
  static constexpr int kBias = (1 << (14 - Fraction)) - 1;
  static constexpr uint32_t kOne = 1U << Fraction;
  static constexpr uint32_t kInfinity = 0x8000 - kOne;

  static double widen(uint16_t bits) {
    const uint32_t magnitude = bits & 0x7fffU;
    if (magnitude > kInfinity) return std::numeric_limits<double>::quiet_NaN();
    const int exponent = std::max<int>(magnitude >> Fraction, 1);
    const double value = magnitude == kInfinity
                             ? std::numeric_limits<double>::infinity()
                             : std::ldexp(magnitude - (exponent - 1) * kOne, exponent - kBias - Fraction);
    return bits == magnitude ? value : -value;
  }

  static uint32_t narrow(double a) {
    if (std::isnan(a)) return 0x7fff;
    const uint32_t sign = std::signbit(a) ? 0x8000 : 0;
    if (std::isinf(a)) return sign | kInfinity;
    const int exponent = std::max(std::ilogb(a), 1 - kBias);
    const auto steps = static_cast<uint32_t>(std::fabs(std::nearbyint(std::ldexp(a, Fraction - exponent))));
    // A fraction that rounds up to 2 carries into the exponent.
    const uint32_t magnitude = static_cast<uint32_t>(exponent + kBias - 1) * kOne + steps;
    if (magnitude < kInfinity) return sign | magnitude;
    const int rounding = std::fegetround();
    const bool inwards = rounding == FE_TOWARDZERO || rounding == (sign != 0 ? FE_UPWARD : FE_DOWNWARD);
    return sign | (inwards ? kInfinity - 1 : kInfinity);
  }

  static uint32_t narrow_pair(float high, float low) { return narrow(high) << 16 | narrow(low); }
};

using Half = Short<10>;
using Brain = Short<7>;

Operand code_of(Decoder& d, Type type) { return d.constant(static_cast<uint64_t>(type)); }

void emit_extension(Decoder& d, Operand to, Operand from, Type type) {
  const std::initializer_list<Operand> sources = {from, code_of(d, type)};
  if (to.wide) {
    from.wide ? d.compute<extend<uint64_t, uint64_t>>(to, sources)
              : d.compute<extend<uint64_t, uint32_t>>(to, sources);
  } else {
    from.wide ? d.compute<extend<uint32_t, uint64_t>>(to, sources)
              : d.compute<extend<uint32_t, uint32_t>>(to, sources);
  }
}

Operand widen_integer(Decoder& d, Operand from) {
  const Operand wide = d.temporary(Type::b64);
  emit_extension(d, wide, from, from.type);
  return wide;
}

void integer_to_integer(Decoder& d, Operand to, Operand from) {
  const bool saturates = d.take("sat");
  if (!saturates && bytes_of(to.type) == 8 && bytes_of(from.type) == 4 && !from.wide) {
    is_signed(from.type) ? d.compute<cast<int64_t, int32_t>>(to, {from})
                         : d.compute<cast<uint64_t, uint32_t>>(to, {from});
  } else if (!saturates && bytes_of(to.type) == 4 && bytes_of(from.type) == 8 && !to.wide) {
    d.compute<cast<uint32_t, uint64_t>>(to, {from});
  } else {
    const Operand wide = widen_integer(d, from);
    if (saturates) {
      d.compute<clamp_integer>(wide, {wide, d.constant(is_signed(from.type) ? 1 : 0), code_of(d, to.type)});
    }
    emit_extension(d, to, wide, to.type);
  }
}

// Takes a 64-bit integer or a double.
template <class From>
Instruction& emit_float(Decoder& d, Operand to, Operand from) {
  if (to.type == Type::f32) return d.compute<cast<float, From>>(to, {from});
  if (to.type == Type::f64) return d.compute<cast<double, From>>(to, {from});
  const Operand exact = d.temporary(Type::f64);
  d.compute<cast<double, From>>(exact, {from});
  return to.type == Type::f16 ? d.compute<Half::narrow>(to, {exact}) : d.compute<Brain::narrow>(to, {exact});
}

Operand widen_float(Decoder& d, Operand from, bool flushes) {
  if (from.type == Type::f64) return from;
  const Operand wide = d.temporary(Type::f64);
  if (from.type == Type::f32) {
    flushes ? d.compute<flush_and_widen>(wide, {from}) : d.compute<cast<double, float>>(wide, {from});
  } else {
    from.type == Type::f16 ? d.compute<Half::widen>(wide, {from}) : d.compute<Brain::widen>(wide, {from});
  }
  return wide;
}

void float_to_any(Decoder& d, Operand to, Operand from) {
  // Once an f32 source is flushed, the result cannot be an f32 subnormal.
  const Operand wide = widen_float(d, from, from.type == Type::f32 && d.take("ftz"));
  if (!is_float(to.type)) {
    d.take("sat");
    const std::initializer_list<Operand> sources = {wide, code_of(d, to.type),
                                                    d.constant(from.type == Type::f64 ? 1 : 0)};
    apply_float_modifiers(d, to.wide ? d.compute<to_integer<uint64_t>>(to, sources)
                                     : d.compute<to_integer<uint32_t>>(to, sources));
    return;
  }
  const int whole = d.take_one_of({"rni", "rzi", "rmi", "rpi"});
  Operand rounded = wide;
  if (whole >= 0) {
    rounded = d.temporary(Type::f64);
    d.compute<to_whole>(rounded, {wide, d.constant(whole)});
  }
  apply_float_modifiers(d, emit_float<double>(d, to, rounded));
}

}  // namespace

bool decode_conversion(Decoder& decoder) {
  if (!decoder.is("cvt")) return false;
  if (const int pair = decoder.take_one_of({"f16x2", "bf16x2"}); pair >= 0) {
    if (decoder.take_type() != Type::f32) throw Unknown();
    apply_float_modifiers(decoder,
                          pair == 0 ? decoder.map<Half::narrow_pair>() : decoder.map<Brain::narrow_pair>());
    return true;
  }
  const Operand to = decoder.operand(0, decoder.take_type());
  const Operand from = decoder.operand(1, decoder.take_type());
  if (is_float(from.type)) {
    float_to_any(decoder, to, from);
  } else if (is_float(to.type)) {
    const Operand wide = widen_integer(decoder, from);
    apply_float_modifiers(decoder, from.type == Type::u64 ? emit_float<uint64_t>(decoder, to, wide)
                                                          : emit_float<int64_t>(decoder, to, wide));
  } else {
    integer_to_integer(decoder, to, from);
  }
  return true;
}

}  // namespace sim
