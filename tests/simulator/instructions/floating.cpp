// Floating-point arithmetic, and comparisons of all types. Rounded instructions use the host's IEEE
// arithmetic. Approximate ones are as wrong as the PTX ISA lets them be, so that code which leans on them
// fails its accuracy tests here and not on some later GPU.
#include <cfenv>
#include <cmath>
#include <limits>

#include "instructions/decoder.hpp"

namespace sim {
namespace {

// clang-format off
template <class T> T add(T a, T b) { return a + b; }
template <class T> T subtract(T a, T b) { return a - b; }
template <class T> T multiply(T a, T b) { return a * b; }
template <class T> T divide(T a, T b) { return a / b; }
template <class T> T fused(T a, T b, T c) { return std::fma(a, b, c); }
template <class T> T fused_minus(T a, T b, T c) { return std::fma(a, b, -c); }
template <class T> T minus_fused(T a, T b, T c) { return std::fma(-a, b, c); }
template <class T> T negate(T a) { return -a; }
template <class T> T absolute(T a) { return std::fabs(a); }
template <class T> T reciprocal(T a) { return 1 / a; }
template <class T> T root(T a) { return std::sqrt(a); }
template <class T> T copy_sign(T sign, T magnitude) { return std::copysign(magnitude, sign); }
// clang-format on

// A NaN loses to a number unless it `spreads`, and -0 is less than +0.
template <class T, bool Least>
T extreme(T a, T b, uint32_t spreads) {
  if (std::isnan(a)) return spreads != 0 ? a : b;
  if (std::isnan(b)) return spreads != 0 ? b : a;
  return (a == b ? std::signbit(a) : a < b) == Least ? a : b;
}

template <class T>
uint32_t has_property(T a, uint32_t property) {
  const int kind = std::fpclassify(a);
  // PTX counts zeros as normal.
  const bool answers[] = {std::isfinite(a),
                          kind == FP_INFINITE,
                          kind != FP_NAN,
                          kind == FP_NAN,
                          kind == FP_NORMAL || kind == FP_ZERO,
                          kind == FP_SUBNORMAL};
  return answers[property] ? 1 : 0;
}

#if defined(__x86_64__)
// Without this the most common instruction of all would be 32 library calls.
template <auto Function>
[[gnu::target("avx2,fma")]] void fused_in_hardware(Warp& warp, const Instruction& instruction,
                                                   uint32_t lanes) {
  Lanewise<Function>::apply(warp, instruction, lanes, std::make_index_sequence<3>{});
}
#endif

template <auto Function>
Handler fused_handler() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return fused_in_hardware<Function>;
#endif
  return Lanewise<Function>::run;
}

template <class T>
Instruction& decode_fused(Decoder& d) {
  Instruction& instruction = d.map<fused<T>>();
  instruction.run = fused_handler<fused<T>>();
  return instruction;
}

template <class T>
Handler fused_sum_handler(Term term, bool product_is_left) {
  if (term == Term::sum) return fused_handler<fused<T>>();
  return product_is_left ? fused_handler<fused_minus<T>>() : fused_handler<minus_fused<T>>();
}

template <auto Function>
Instruction& decode_term(Decoder& d, Term term) {
  Instruction& instruction = d.map<Function>();
  if (!d.has_modifiers()) instruction.term = term;
  return instruction;
}

// The float furthest from `exact` within `bound`, on a side that the input picks. Results that a float holds
// exactly are kept, because the hardware's tables get those right and NVIDIA's own library counts on it.
float spoil(double exact, double bound, float input) {
  const auto nearest = static_cast<float>(exact);
  if (!std::isnormal(nearest) || nearest == exact) return nearest;
  const bool above = (to_bits(input) * 0x9e3779b1U) >> 31 != 0;
  const auto furthest = static_cast<float>(above ? exact + bound : exact - bound);
  return std::fabs(furthest - exact) <= bound ? furthest : std::nextafter(furthest, nearest);
}

float spoil_ulps(double exact, int ulps, float input) {
  int exponent = 0;
  std::frexp(exact, &exponent);
  return spoil(exact, std::ldexp(ulps, exponent - std::numeric_limits<float>::digits), input);
}

float spoil_relative(double exact, double log2_bound, float input) {
  return spoil(exact, std::fabs(exact) * std::exp2(log2_bound), input);
}

float rough_reciprocal(float a) { return spoil_ulps(1.0 / a, 1, a); }
float rough_full_quotient(float a, float b) { return spoil_ulps(double{a} / b, 2, a + b); }
float rough_quotient(float a, float b) {
  return std::fabs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : rough_full_quotient(a, b);
}
float rough_root(float a) { return spoil_relative(std::sqrt(double{a}), -23, a); }
float rough_inverse_root(float a) { return spoil_relative(1 / std::sqrt(double{a}), -22.9, a); }
float rough_power(float a) { return spoil_ulps(std::exp2(double{a}), 2, a); }
float rough_tanh(float a) { return spoil_relative(std::tanh(double{a}), -11, a); }
float rough_logarithm(float a) {
  const double exact = std::log2(double{a});
  return spoil(exact, 0x1p-22 * std::fmax(1, std::fabs(exact)), a);
}
double wave_error(float angle) { return std::exp2(std::fabs(angle) <= 2 * M_PI ? -20.5 : -14.7); }
float rough_sine(float a) { return spoil(std::sin(double{a}), wave_error(a), a); }
float rough_cosine(float a) { return spoil(std::cos(double{a}), wave_error(a), a); }

// The .approx.ftz.f64 forms read and write the upper word only.
double upper_word(double a) {
  if (std::fpclassify(a) == FP_SUBNORMAL) return std::copysign(0.0, a);
  return std::isnan(a) ? a : from_bits<double>(to_bits(a) >> 32 << 32);
}
double coarse_reciprocal(double a) { return upper_word(1 / upper_word(a)); }
double coarse_inverse_root(double a) { return upper_word(1 / std::sqrt(upper_word(a))); }
double inverse_root(double a) { return 1 / std::sqrt(a); }

Instruction* decode_approximate(Decoder& d, Type type) {
  if (type == Type::f64) {
    if (d.is("rcp")) return &d.map<coarse_reciprocal>();
    if (d.is("rsqrt")) return d.take("ftz") ? &d.map<coarse_inverse_root>() : &d.map<inverse_root>();
    return nullptr;
  }
  if (d.is("rcp")) return &d.map<rough_reciprocal>();
  if (d.is("div")) return &d.map<rough_quotient>();
  if (d.is("sqrt")) return &d.map<rough_root>();
  if (d.is("rsqrt")) return &d.map<rough_inverse_root>();
  if (d.is("ex2")) return &d.map<rough_power>();
  if (d.is("lg2")) return &d.map<rough_logarithm>();
  if (d.is("sin")) return &d.map<rough_sine>();
  if (d.is("cos")) return &d.map<rough_cosine>();
  if (d.is("tanh")) return &d.map<rough_tanh>();
  return nullptr;
}

template <class T>
Instruction* decode_rounded(Decoder& d) {
  if (d.is("add")) return &decode_term<add<T>>(d, Term::sum);
  if (d.is("sub")) return &decode_term<subtract<T>>(d, Term::difference);
  if (d.is("mul")) return &decode_term<multiply<T>>(d, Term::product);
  if (d.is("fma") || d.is("mad")) return &decode_fused<T>(d);
  if (d.is("div")) return d.take("full") ? &d.map<rough_full_quotient>() : &d.map<divide<T>>();
  if (d.is("rcp")) return &d.map<reciprocal<T>>();
  if (d.is("sqrt")) return &d.map<root<T>>();
  if (d.is("neg")) return &d.map<negate<T>>();
  if (d.is("abs")) return &d.map<absolute<T>>();
  if (d.is("copysign")) return &d.map<copy_sign<T>>();
  if (d.is("min")) return &d.map<extreme<T, true>>({d.constant(d.take("NaN") ? 1 : 0)});
  if (d.is("max")) return &d.map<extreme<T, false>>({d.constant(d.take("NaN") ? 1 : 0)});
  if (!d.is("testp")) return nullptr;
  const int property = d.take_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  return property < 0 ? nullptr : &d.map<has_property<T>>({d.constant(property)});
}

// An instruction's `mode`, under with_float_modifiers.
constexpr uint8_t kRoundingMask = 3;
constexpr uint8_t kFlush = 4;
constexpr uint8_t kSaturate = 8;

uint32_t flush(uint32_t bits) { return (bits & 0x7f800000) == 0 ? bits & 0x80000000 : bits; }

template <class T>
uint64_t saturate(uint64_t bits) {
  const T value = from_bits<T>(bits);
  return to_bits(value > 0 ? std::fmin(value, T{1}) : T{0});
}

void with_float_modifiers(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  constexpr int kRoundings[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const bool flushes = (instruction.mode & kFlush) != 0;
  Instruction plain = instruction;
  for (uint32_t index = 1; flushes && index < plain.operand_count; ++index) {
    if (plain.operands[index].type != Type::f32) continue;
    const uint32_t* source = warp.row<uint32_t>(plain.operands[index]);
    plain.operands[index] = {index * kNarrowRow, Bank::scratch, Type::f32, false};
    uint32_t* flushed = warp.row<uint32_t>(plain.operands[index]);
    for (uint32_t lane = 0; lane < kLanes; ++lane) flushed[lane] = flush(source[lane]);
  }
  std::fesetround(kRoundings[instruction.mode & kRoundingMask]);
  instruction.inner(warp, plain, lanes);
  std::fesetround(FE_TONEAREST);
  const Operand& result = instruction.operands[0];
  for (const uint32_t lane : Lanes(lanes)) {
    uint64_t bits = warp.get(result, lane);
    if (flushes && result.type == Type::f32) bits = flush(static_cast<uint32_t>(bits));
    if ((instruction.mode & kSaturate) != 0)
      bits = result.wide ? saturate<double>(bits) : saturate<float>(bits);
    warp.set(result, lane, bits);
  }
}

// A comparison is the set of outcomes for which it holds.
constexpr uint32_t kLess = 1;
constexpr uint32_t kEqual = 2;
constexpr uint32_t kGreater = 4;
constexpr uint32_t kUnordered = 8;

template <class T>
uint32_t compare(T a, T b, uint32_t outcomes) {
  const uint32_t ordered = (a < b ? kLess : 0) | (a == b ? kEqual : 0) | (a > b ? kGreater : 0);
  return ((ordered == 0 ? kUnordered : ordered) & outcomes) != 0 ? 1 : 0;
}

uint32_t take_outcomes(Decoder& d) {
  // In the order of their sets: 1, 2, 3 and so on.
  if (const int set = d.take_one_of(
          {"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"});
      set >= 0) {
    return set + 1;
  }
  constexpr uint32_t kUnsigned[] = {kLess, kLess | kEqual, kGreater, kGreater | kEqual};
  const int set = d.take_one_of({"lo", "ls", "hi", "hs"});
  if (set < 0) throw Unknown();
  return kUnsigned[set];
}

void emit_comparison(Decoder& d, Type type, Operand result, uint32_t outcomes) {
  const std::initializer_list<Operand> sources = {d.operand(1, type), d.operand(2, type),
                                                  d.constant(outcomes)};
  if (type == Type::f32) return apply_float_modifiers(d, d.compute<compare<float>>(result, sources));
  if (type == Type::f64) {
    d.compute<compare<double>>(result, sources);
  } else if (is_float(type)) {
    throw Unknown();
  } else if (bytes_of(type) == 8) {
    is_signed(type) ? d.compute<compare<int64_t>>(result, sources)
                    : d.compute<compare<uint64_t>>(result, sources);
  } else if (bytes_of(type) == 4) {
    is_signed(type) ? d.compute<compare<int32_t>>(result, sources)
                    : d.compute<compare<uint32_t>>(result, sources);
  } else {
    is_signed(type) ? d.compute<compare<int16_t>>(result, sources)
                    : d.compute<compare<uint16_t>>(result, sources);
  }
}

// `table` is a truth table, indexed by the two predicates.
uint32_t combine(uint32_t a, uint32_t b, uint32_t table) { return table >> ((2 * a + b) & 3) & 1; }
uint32_t spread(uint32_t predicate, uint32_t truth) { return predicate != 0 ? truth : 0; }

}  // namespace

void apply_float_modifiers(Decoder& decoder, Instruction& instruction) {
  int mode = decoder.take_one_of({"rn", "rz", "rm", "rp"});
  if (mode < 0) mode = std::max(0, decoder.take_one_of({"rni", "rzi", "rmi", "rpi"}));
  if (decoder.take("ftz")) mode |= kFlush;
  const Type result = instruction.operands[0].type;
  if ((result == Type::f32 || result == Type::f64) && decoder.take("sat")) mode |= kSaturate;
  if (mode == 0) return;
  instruction.mode = static_cast<uint8_t>(mode);
  instruction.inner = std::exchange(instruction.run, with_float_modifiers);
}

void fuse_product(Instruction& sum, int index, const Instruction& product) {
  sum.run = sum.operands[0].wide ? fused_sum_handler<double>(sum.term, index == 1)
                                 : fused_sum_handler<float>(sum.term, index == 1);
  sum.operands = {sum.operands[0], product.operands[1], product.operands[2], sum.operands[3 - index]};
  sum.operand_count = 4;
}

bool decode_float(Decoder& decoder) {
  const Type type = decoder.take_type();
  if (type != Type::f32 && type != Type::f64) return false;
  Instruction* instruction = nullptr;
  if (decoder.take("approx")) {
    instruction = decode_approximate(decoder, type);
  } else {
    instruction = type == Type::f32 ? decode_rounded<float>(decoder) : decode_rounded<double>(decoder);
  }
  if (instruction != nullptr) apply_float_modifiers(decoder, *instruction);
  return instruction != nullptr;
}

bool decode_comparison(Decoder& decoder) {
  if (!decoder.is("setp") && !decoder.is("set")) return false;
  const Type result_type = decoder.is("set") ? decoder.take_type() : Type::pred;
  const Type type = decoder.take_type();
  const uint32_t outcomes = take_outcomes(decoder);
  const int logic = decoder.take_one_of({"and", "or", "xor"});
  const std::vector<Argument> results = decoder.items(0);
  if (result_type == Type::pred && logic < 0 && results.size() == 1) {
    emit_comparison(decoder, type, decoder.operand(0, Type::pred), outcomes);
    return true;
  }
  if (result_type != Type::pred && bytes_of(result_type) != 4) throw Unknown();
  const Operand holds = decoder.temporary(Type::pred);
  const Operand other = decoder.temporary(Type::pred);
  emit_comparison(decoder, type, holds, outcomes);
  decoder.compute<spread>(other, {logic < 0 ? holds : decoder.operand(3, Type::pred), decoder.constant(1)});
  // With no logic, `and`, `or` and `xor`; then the same for the second result, which negates the comparison.
  constexpr uint32_t kTables[2][4] = {{0b1100, 0b1000, 0b1110, 0b0110}, {0b0011, 0b0010, 0b1011, 0b1001}};
  for (size_t index = 0; index < results.size() && index < 2; ++index) {
    const Operand result = decoder.operand(results[index], result_type);
    decoder.compute<combine>(result, {holds, other, decoder.constant(kTables[index][logic + 1])});
    if (result_type == Type::pred) continue;
    decoder.compute<spread>(result, {result, decoder.constant(is_float(result_type) ? to_bits(1.0F) : ~0U)});
  }
  return true;
}

}  // namespace sim
