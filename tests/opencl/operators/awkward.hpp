// Operators whose IR the library's own do not have.
#pragma once

#include <bplg/operator.hpp>

namespace awkward {

// Applies a function of one scalar, which may branch and index as it likes.
template <class Function>
struct EachLane {
  using Network = bplg::Map;
  Function function;

  template <class V>
  BPLG_FN V operator()(const V& x) const {
#if defined(__CUDACC_RTC__)
    return function(x);
#else
    if constexpr (bplg::is_pack<V>) {
      return each_lane(function, x);
    } else {
      return function(x);
    }
#endif
  }
};

struct Entry {
  signed char small;
  float scale;
  short offset;
};
inline constexpr Entry entries[] = {{-3, 0.5F, 700}, {90, -2.25F, -12}, {-128, 8, 32767}};

// Narrow and signed integers, rotations, a switch, a loop, a table of the program and an array of the thread.
struct Scramble {
  long long operator()(long long x) const {
    const auto bits = static_cast<unsigned long long>(x);
    const auto low = static_cast<unsigned>(bits);
    unsigned long long sum = (bits << 13 | bits >> 51) ^ (low >> (low & 31) | low << (-low & 31));
    sum += static_cast<signed char>(low) * static_cast<short>(low >> 7) / 7 + x % 1000 + (x >> 9);
    sum += __builtin_popcountll(bits) + __builtin_clz(low | 1) + __builtin_ctzll(bits | 1ULL << 40) +
           __builtin_bswap32(low);
    const Entry& entry = entries[low % 3];
    sum += entry.small + static_cast<int>(entry.scale * entry.offset) + "digits"[low % 6];
    unsigned short counts[11] = {};
    for (unsigned rest = low; rest != 0; rest /= 11) counts[rest % 11] += static_cast<unsigned short>(rest);
    switch (low >> 29) {
      case 0:
        return static_cast<long long>(sum * counts[low % 7]);
      case 3:
        return static_cast<long long>(sum - counts[3]);
      case 4:
      case 6:
        return static_cast<long long>(sum + bplg::mul_high(bits, sum));
      default:
        return static_cast<long long>(sum + bits < sum ? ~sum : sum);
    }
  }
};

// LLVM turns each of these idioms into an intrinsic, or the loop into a formula.
struct Idioms {
  long long operator()(long long x) const {
    const int sum = static_cast<short>(x) + static_cast<short>(x >> 16);
    const auto a = static_cast<unsigned>(x >> 20), b = static_cast<unsigned>(x & 3);
    long long total = bplg::max(bplg::min(sum, 32767), -32768);
    total += static_cast<unsigned long long>(a) * b > 0xffffffffU ? ~0U : a * b;
    total +=
        static_cast<long long>(bplg::pow(2.0F, static_cast<float>(static_cast<int>(x % 8))) * 256 + 0.25F);
    for (long long i = 0; i < x % 50; ++i) total += i;
    return total;
  }
};

// More bytes than a device need take as arguments.
struct Large {
  int table[700];
  int operator()(int x) const { return table[static_cast<unsigned>(x) % 700]; }
};

struct Recursive {
  int operator()(int x) const { return x < 2 ? x : (*this)(x - 1) ^ (*this)(x - 2) * 3; }
};

struct InDouble {
  using Network = bplg::Map;
  double gain;

  template <class V>
  BPLG_FN V operator()(const V& x) const {
    return static_cast<V>(static_cast<bplg::Like<V, double>>(x) * gain);
  }
};

}  // namespace awkward
