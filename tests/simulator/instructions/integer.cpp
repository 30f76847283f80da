// Integer and bitwise instructions. Each is a pure function of one lane's operands, defined for all inputs;
// arithmetic that may overflow is done unsigned.
#include <algorithm>

#include "instructions/decoder.hpp"

namespace sim {
namespace {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

template <class T>
constexpr uint32_t kBits = 8 * sizeof(T);

// The type of twice the width. A 16-bit value is worked on in its 32-bit cell.
template <class T>
using Twice = std::conditional_t<
    std::is_signed_v<T>,
    std::conditional_t<sizeof(T) == 8, Int128, std::conditional_t<sizeof(T) == 4, int64_t, int32_t>>,
    std::conditional_t<sizeof(T) == 8, Uint128, std::conditional_t<sizeof(T) == 4, uint64_t, uint32_t>>>;

// clang-format off
template <class U> U add(U a, U b) { return a + b; }
template <class U> U subtract(U a, U b) { return a - b; }
template <class U> U negate(U a) { return U{0} - a; }
template <class U> U multiply(U a, U b) { return a * b; }
template <class U> U multiply_add(U a, U b, U c) { return a * b + c; }
template <class U> U bit_and(U a, U b) { return a & b; }
template <class U> U bit_or(U a, U b) { return a | b; }
template <class U> U bit_xor(U a, U b) { return a ^ b; }
template <class U> U shift_left(U a, uint32_t count) { return count < kBits<U> ? a << count : 0; }
template <class U> uint32_t population(U a) { return __builtin_popcountll(a); }
template <class U> uint32_t leading_zeros(U a) { return a == 0 ? kBits<U> : __builtin_clzll(a) - (64 - kBits<U>); }
template <class T> T minimum(T a, T b) { return std::min(a, b); }
template <class T> T maximum(T a, T b) { return std::max(a, b); }
template <class T> Cell<T> absolute(T a) { return a > 0 ? to_bits(a) : negate(to_bits(a)); }
template <class T> Twice<T> multiply_wide(T a, T b) { return static_cast<Twice<T>>(a) * b; }
template <class T> Cell<T> multiply_high(T a, T b) { return static_cast<Cell<T>>(multiply_wide(a, b) >> kBits<T>); }
// clang-format on

template <class T>
Cell<Twice<T>> multiply_wide_add(T a, T b, Cell<Twice<T>> c) {
  return to_bits(multiply_wide(a, b)) + c;
}

template <class T>
Cell<T> multiply_high_add(T a, T b, Cell<T> c) {
  return multiply_high(a, b) + c;
}

template <class T>
Cell<T> multiply_24(T a, T b) {
  const auto low = [](T x) { return to_bits(static_cast<T>(to_bits(x) << 8) >> 8); };
  return low(a) * low(b);
}

// Division by zero yields an unspecified value, not a fault.
template <class T>
Cell<T> divide(T a, T b) {
  if (b == 0) return ~Cell<T>{0};
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? negate(to_bits(a)) : to_bits(static_cast<T>(a / b));
}

template <class T>
Cell<T> modulo(T a, T b) {
  return b == 0 ? ~Cell<T>{0} : to_bits(a) - divide(a, b) * to_bits(b);
}

template <class T>
T shift_right(T a, uint32_t count) {
  if (count < kBits<T>) return static_cast<T>(a >> count);
  return std::is_signed_v<T> ? static_cast<T>(a >> (kBits<T> - 1)) : T{0};
}

template <bool Left, bool Clamp>
uint32_t funnel_shift(uint32_t low, uint32_t high, uint32_t count) {
  const uint64_t both = uint64_t{high} << 32 | low;
  count = Clamp ? std::min(count, 32U) : count % 32;
  return static_cast<uint32_t>(Left ? both << count >> 32 : both >> count);
}

template <class U>
U low_bits(uint32_t count) {
  return shift_left<U>(1, count) - 1;
}

template <class T>
Cell<T> extract_field(T a, uint32_t position, uint32_t length) {
  const auto mask = low_bits<Cell<T>>(length % 256);
  const Cell<T> shifted = to_bits(shift_right(a, position % 256));
  const bool negative = std::is_signed_v<T> && (shifted & (mask ^ (mask >> 1))) != 0;
  return negative ? shifted | ~mask : shifted & mask;
}

template <class U>
U insert_field(U field, U base, uint32_t position, uint32_t length) {
  const U mask = shift_left(low_bits<U>(length % 256), position % 256);
  return (base & ~mask) | (shift_left(field, position % 256) & mask);
}

// For these two, counts are clamped to 32 or else wrap.
uint32_t field_mask(uint32_t position, uint32_t length, uint32_t clamp) {
  return clamp != 0 ? shift_left(low_bits<uint32_t>(length), position)
                    : low_bits<uint32_t>(length % 32) << position % 32;
}

template <class T>
uint32_t extend_field(T a, uint32_t length, uint32_t clamp) {
  return extract_field(a, 0, clamp != 0 ? std::min(length, 32U) : length % 32);
}

template <class U>
U reverse_bits(U a) {
  uint64_t x = __builtin_bswap64(a);
  x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  return static_cast<U>(x >> (64 - kBits<U>));
}

template <class T>
uint32_t find_top_bit(T a, uint32_t as_shift) {
  const Cell<T> magnitude = to_bits(a) ^ to_bits(shift_right(a, kBits<T>));
  if (magnitude == 0) return ~0U;
  return as_shift != 0 ? leading_zeros(magnitude) : kBits<T> - 1 - leading_zeros(magnitude);
}

uint32_t permute_bytes(uint32_t a, uint32_t b, uint32_t selectors) {
  const uint64_t bytes = uint64_t{b} << 32 | a;
  uint32_t result = 0;
  for (uint32_t place = 0; place < 4; ++place, selectors >>= 4) {
    uint32_t byte = bytes >> (8 * (selectors & 7)) & 0xff;
    if ((selectors & 8) != 0) byte = byte >= 0x80 ? 0xff : 0;
    result |= byte << (8 * place);
  }
  return result;
}

uint32_t look_up_logic(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
  uint32_t result = 0;
  for (uint32_t row = 0; row < 8; ++row) {
    const uint32_t matches =
        ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
    if ((table >> row & 1) != 0) result |= matches;
  }
  return result;
}

// Operands: the result, the carry out, a, b, the carry in. A subtraction is a + ~b + carry, so the flag is
// set when there is no borrow. The ISA leaves that unsaid, but NVIDIA's 128-bit division reads the flag with
// addc.
template <class U, bool Subtract>
void with_carry(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  for (const uint32_t lane : Lanes(lanes)) {
    const auto source = [&](int index) { return Twice<U>{warp.get<U>(instruction.operands[index], lane)}; };
    const Twice<U> total = source(2) + static_cast<U>(Subtract ? ~source(3) : source(3)) + source(4);
    warp.set(instruction.operands[0], lane, static_cast<U>(total));
    warp.set(instruction.operands[1], lane, static_cast<uint64_t>(total >> kBits<U> & 1));
  }
}

// add, sub and mad, with a carry in or out.
template <class T>
void decode_carry_chain(Decoder& d, bool carry_in, bool carry_out) {
  using U = Cell<T>;
  constexpr Type kType = type_of<T>();
  Operand a = d.operand(1, kType);
  const Operand b = d.operand(d.argument_count() - 1, kType);
  if (d.is("mad") || d.is("madc")) {
    const Operand product = d.temporary(kType);
    const Operand factor = d.operand(2, kType);
    d.take_one_of({"hi", "lo"}) == 0 ? d.compute<multiply_high<T>>(product, {a, factor})
                                     : d.compute<multiply<U>>(product, {a, factor});
    a = product;
  }
  const bool subtracts = d.is("sub") || d.is("subc");
  d.emit(subtracts ? with_carry<U, true> : with_carry<U, false>,
         {d.operand(0, kType), carry_out ? Decoder::carry() : d.temporary(Type::b32)},
         {a, b, carry_in ? Decoder::carry() : d.constant(subtracts ? 1 : 0)});
}

template <class T>
Instruction* decode_product(Decoder& d) {
  const bool adds = d.is("mad");
  if (d.take("lo")) return adds ? &d.map<multiply_add<Cell<T>>>() : &d.map<multiply<Cell<T>>>();
  if (d.take("hi")) return adds ? &d.map<multiply_high_add<T>>() : &d.map<multiply_high<T>>();
  if constexpr (sizeof(T) < 8) {
    if (d.take("wide")) return adds ? &d.map<multiply_wide_add<T>>() : &d.map<multiply_wide<T>>();
  }
  return nullptr;
}

// The instructions for which neither the sign nor the bits above a 16-bit value matter.
template <class U>
Instruction* decode_signless(Decoder& d, Type type) {
  if (d.is("add")) return &d.map<add<U>>();
  if (d.is("sub")) return &d.map<subtract<U>>();
  if (d.is("neg")) return &d.map<negate<U>>();
  if (d.is("and")) return &d.map<bit_and<U>>();
  if (d.is("or")) return &d.map<bit_or<U>>();
  if (d.is("xor")) return &d.map<bit_xor<U>>();
  if (d.is("not")) return &d.map<bit_xor<U>>({d.constant(type == Type::pred ? 1 : ~uint64_t{0}, type)});
  if (d.is("shl")) return &d.map<shift_left<U>>();
  if (d.is("popc")) return &d.map<population<U>>();
  if (d.is("clz")) return &d.map<leading_zeros<U>>();
  if (d.is("brev")) return &d.map<reverse_bits<U>>();
  if (d.is("bfi")) return &d.map<insert_field<U>>();
  return nullptr;
}

// c plus the products of a's fields, of `Bits` each, with as many of b's bytes from byte `first` on.
template <class T, int Bits>
uint32_t dot_product(uint32_t a, uint32_t b, uint32_t c, uint32_t first, uint32_t signed_bytes) {
  for (int i = 0; i < 32 / Bits; ++i) {
    const auto field = static_cast<uint32_t>(static_cast<T>(a << (32 - Bits * (i + 1))) >> (32 - Bits));
    const auto byte = static_cast<uint8_t>(b >> (8 * ((first + i) % 4)));
    c += field * (signed_bytes != 0 ? static_cast<uint32_t>(static_cast<int8_t>(byte)) : byte);
  }
  return c;
}

template <class T>
Instruction* decode_dot_product(Decoder& d) {
  const Operand signed_bytes = d.constant(is_signed(d.take_type()) ? 1 : 0);
  if (d.is("dp4a")) return &d.map<dot_product<T, 8>>({d.constant(0), signed_bytes});
  return &d.map<dot_product<T, 16>>({d.constant(d.take_one_of({"lo", "hi"}) == 1 ? 2 : 0), signed_bytes});
}

template <class T>
Instruction* decode_word_only(Decoder& d) {
  if (d.is("dp2a") || d.is("dp4a")) return decode_dot_product<T>(d);
  if (d.is("mul24") && d.take("lo")) return &d.map<multiply_24<T>>();
  if (d.is("prmt")) return &d.map<permute_bytes>();
  if (d.is("lop3")) return &d.map<look_up_logic>();
  const bool clamp = d.take_one_of({"clamp", "wrap"}) == 0;
  if (d.is("bmsk")) return &d.map<field_mask>({d.constant(clamp ? 1 : 0)});
  if (d.is("szext")) return &d.map<extend_field<T>>({d.constant(clamp ? 1 : 0)});
  if (!d.is("shf")) return nullptr;
  if (d.take_one_of({"l", "r"}) == 0) {
    return clamp ? &d.map<funnel_shift<true, true>>() : &d.map<funnel_shift<true, false>>();
  }
  return clamp ? &d.map<funnel_shift<false, true>>() : &d.map<funnel_shift<false, false>>();
}

template <class T>
Instruction* decode_by_sign(Decoder& d) {
  if (d.is("shr")) return &d.map<shift_right<T>>();
  if (d.is("min")) return &d.map<minimum<T>>();
  if (d.is("max")) return &d.map<maximum<T>>();
  if (d.is("abs")) return &d.map<absolute<T>>();
  if (d.is("div")) return &d.map<divide<T>>();
  if (d.is("rem")) return &d.map<modulo<T>>();
  if constexpr (sizeof(T) >= 4) {
    if (d.is("bfe")) return &d.map<extract_field<T>>();
    if (d.is("bfind")) return &d.map<find_top_bit<T>>({d.constant(d.take("shiftamt") ? 1 : 0)});
  }
  if constexpr (sizeof(T) == 4) return decode_word_only<T>(d);
  return nullptr;
}

Dependence dependence_of(const Decoder& d, Type type) {
  if (d.is("and")) return Dependence::unless_zero;
  if (d.is("or") && type == Type::pred) return Dependence::unless_true;
  const bool joins = d.is("or") || d.is("bfi") || d.is("prmt") || d.is("shf") || d.is("lop3");
  return joins ? Dependence::in_parts : Dependence::on_all;
}

template <class T>
bool decode_typed(Decoder& d, Type type) {
  const bool carry_in = d.is("addc") || d.is("subc") || d.is("madc");
  const bool carry_out = d.take("cc");
  if (carry_in || carry_out) {
    decode_carry_chain<T>(d, carry_in, carry_out);
    return true;
  }
  Instruction* decoded =
      d.is("mul") || d.is("mad") ? decode_product<T>(d) : decode_signless<Cell<T>>(d, type);
  if (decoded == nullptr) decoded = decode_by_sign<T>(d);
  if (decoded != nullptr) decoded->dependence = dependence_of(d, type);
  return decoded != nullptr;
}

}  // namespace

bool decode_integer(Decoder& decoder) {
  const Type type = decoder.take_type();
  if (bytes_of(type) == 8) {
    return is_signed(type) ? decode_typed<int64_t>(decoder, type) : decode_typed<uint64_t>(decoder, type);
  }
  if (bytes_of(type) == 2) {
    return is_signed(type) ? decode_typed<int16_t>(decoder, type) : decode_typed<uint16_t>(decoder, type);
  }
  return is_signed(type) ? decode_typed<int32_t>(decoder, type) : decode_typed<uint32_t>(decoder, type);
}

}  // namespace sim
