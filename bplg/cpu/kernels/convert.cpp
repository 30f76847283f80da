#include <bplg/cpu/kernels/convert.hpp>
#include <bplg/cpu/kernels/copy.hpp>
#include <bplg/cpu/kernels/values.hpp>

#include <cstring>

namespace bplg::detail::cpu {
namespace {

using Reals = List<Half, BFloat16, float, double, bool, std::uint8_t, std::int16_t, std::uint16_t,
                   std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>;

template <class From, class To>
void convert_singly(const std::byte* from, Size from_stride, std::byte* to, Size to_stride, Size count) {
  for (; count > 0; --count, from += from_stride, to += to_stride) {
    From x;
    std::memcpy(&x, from, sizeof x);
    const To y = saturate<To>(x);
    std::memcpy(to, &y, sizeof y);
  }
}

// Compilers make vector code of a loop of constant length.
template <class From, class To>
struct DenseConversion {
  static constexpr int block = 32;

  static BPLG_FN void convert_block(const From* __restrict from, To* __restrict to) {
    for (int i = 0; i < block; ++i) to[i] = saturate<To>(from[i]);
  }

  // But not of the comparisons of floats in nearest_integer, so this is that on packs.
  template <class P>
  static BPLG_FN void round_block(const From* from, To* __restrict to, const P& least, const P& most) {
    int words[block];
    BPLG_UNROLL
    for (int i = 0; i < block; i += LaneFacts<P>::count) {
      P x = P::load(from + i);
      if constexpr (is_signed<To>) x = bplg::select(bplg::is_nan(x), 0, x);
      (bplg::min(most, bplg::max(least, x)) + 0x1.8p23F).store(words + i);
    }
    for (int i = 0; i < block; ++i) to[i] = static_cast<To>(words[i]);
  }

  template <int Bytes>
  static BPLG_FN void run(const std::byte* from, std::byte* to, Size count) {
    if (count < block) return convert_singly<From, To>(from, sizeof(From), to, sizeof(To), count);
    for (Size next = 0; next < count; next += block) {
      const Size i = std::min(next, count - block);
      const From* const source = reinterpret_cast<const From*>(from) + i;
      if constexpr (same<From, float> && is_narrow<To>) {
        // GCC takes no minimum with a constant.
        using P = Pack<float, Bytes / 4>;
        round_block(source, reinterpret_cast<To*>(to) + i, P(opaque<int>(least_integer<To>)),
                    P(opaque<int>(most_integer<To>)));
      } else {
        convert_block(source, reinterpret_cast<To*>(to) + i);
      }
    }
  }
};

template <class From, class To>
constexpr bool is_usual() {
  const bool widens = is_narrow<From> && one_of<To, float, double, int, unsigned char, unsigned short>;
  const bool narrows = is_narrow<To> && one_of<From, float, int, unsigned char>;
  return widens || narrows || (one_of<From, float, double> && one_of<To, float, double>);
}

template <class F, class... T>
void with_type(ElementType type, List<T...> /*types*/, const F& f) {
  ((type == element_type_of<T> ? f(T{}) : void()), ...);
}

}  // namespace

Conversion::Conversion(Isa isa, ElementType from, ElementType to)
    : isa_(isa), from_bytes_(size_of(from)), to_bytes_(size_of(to)), keeps_bits_(from == to) {
  with_type(from, Reals{}, [&](auto x) {
    with_type(to, Reals{}, [&](auto y) {
      using From = Stored<decltype(x)>;
      using To = Stored<decltype(y)>;
      strided_ = convert_singly<From, To>;
      if constexpr (is_usual<decltype(x), decltype(y)>() && !same<From, To>) {
        dense_ = Target<Isa::baseline>::run<DenseConversion<From, To>>;
        if constexpr (has_wide_sets) {
          if (isa != Isa::baseline) dense_ = Target<Isa::avx2>::run<DenseConversion<From, To>>;
        }
      }
    });
  });
  if (holds_halves(from) && to == ElementType::float32) dense_ = widening_loop(isa, from);
  if (holds_halves(to) && from == ElementType::float32) dense_ = rounding_loop(isa, to);
}

void Conversion::line(const std::byte* from, Size from_stride, std::byte* to, Size to_stride,
                      Size count) const {
  if (from_stride == from_bytes_ && to_stride == to_bytes_ && count > 0) {
    if (keeps_bits_) return void(std::memcpy(to, from, count * to_bytes_));
    if (dense_ != nullptr) return dense_(from, to, count);
  }
  strided_(from, from_stride, to, to_stride, count);
}

void Conversion::plane(Plane from, Plane to, Size rows, Size lines) const {
  if (keeps_bits_) return copy_values(isa_, from, to, rows, lines, to_bytes_);
  const bool across = lines > 1 && (rows == 1 || std::abs(from.tile) + std::abs(to.tile) <
                                                     std::abs(from.row) + std::abs(to.row));
  if (across) {
    for (Size i = 0; i < rows; ++i) line(from.moved(i).data, from.tile, to.moved(i).data, to.tile, lines);
  } else {
    for (Size l = 0; l < lines; ++l) line(from.moved(0, l).data, from.row, to.moved(0, l).data, to.row, rows);
  }
}

}  // namespace bplg::detail::cpu
