// One source, compiled for each instruction set with no compiler flag. A loop is a struct with
//
//   template <int Bytes> static BPLG_FN void run(Arguments...);      Bytes: the width of a register
//
// and Target<isa>::run<Loop> inlines it into a function that has that set's target attribute. Whatever is not
// inlined stays baseline code, so no wider instruction is reachable except through those functions.
#pragma once

#include <bplg/core/macros.hpp>

#include <string>

namespace bplg::detail::cpu {

// `baseline` is SSE2 or NEON. `avx512_emulated` is AVX-512's packs compiled for AVX2, for tests.
enum class Isa { baseline, avx2, avx512, avx512_emulated };
inline constexpr int isa_count = 4;

// The set that plans made now use: the best that the processor has, unless BPLG_ISA names another.
Isa chosen_isa();
bool is_supported(Isa isa);
const char* name_of(Isa isa);

std::string isa_name();  // of the chosen set
std::string processor_name();

inline constexpr Size cache_line_bytes = 64;

constexpr int register_bytes(Isa isa) { return isa == Isa::baseline ? 16 : isa == Isa::avx2 ? 32 : 64; }
constexpr int register_count(Isa isa) { return register_bytes(isa) == 64 ? 32 : 16; }

template <Isa>
struct Target {
  template <class Loop, class... Arguments>
  __attribute__((flatten)) static void run(Arguments... arguments) {
    Loop::template run<16>(arguments...);
  }
};

#if defined(__x86_64__)
inline constexpr bool has_wide_sets = true;

template <>
struct Target<Isa::avx2> {
  template <class Loop, class... Arguments>
  __attribute__((target("avx2,fma,bmi2"), flatten)) static void run(Arguments... arguments) {
    Loop::template run<32>(arguments...);
  }
};

template <>
struct Target<Isa::avx512> {
  template <class Loop, class... Arguments>
  __attribute__((target("avx512f,avx512dq,avx512vl,avx512bw,fma,bmi2"), flatten)) static void run(
      Arguments... arguments) {
    Loop::template run<64>(arguments...);
  }
};

template <>
struct Target<Isa::avx512_emulated> {
  template <class Loop, class... Arguments>
  __attribute__((target("avx2,fma,bmi2"), flatten)) static void run(Arguments... arguments) {
    Loop::template run<64>(arguments...);
  }
};
#else
inline constexpr bool has_wide_sets = false;
#endif

// The CMake option BPLG_AVX512 defines this, for the library and for all that link it.
#if defined(BPLG_WITHOUT_AVX512)
inline constexpr bool builds_avx512 = false;
#else
inline constexpr bool builds_avx512 = has_wide_sets;
#endif

// Loops that are compiled on the machine where they run leave out SSE2's, if it has better.
#if defined(BPLG_WITHOUT_SSE2)
inline constexpr Isa narrowest_set = has_wide_sets ? Isa::avx2 : Isa::baseline;
#else
inline constexpr Isa narrowest_set = Isa::baseline;
#endif

// The emulated set costs more compile time than any other, so it is built only for the loops and operators
// that a test names by specialising this, or for all of them if BPLG_EMULATE_AVX512 is defined.
template <class LoopOrOperator>
inline constexpr bool emulates_avx512 =
#if defined(BPLG_EMULATE_AVX512)
    true;
#else
    false;
#endif

[[noreturn]] void fail_not_built(Isa isa, const std::string& what);

// A loop's entry for a set, as in compiled_for<Loop, const float*, Size>(chosen_isa()).
template <class Loop, class... Arguments>
auto compiled_for(Isa isa) -> void (*)(Arguments...) {
  if constexpr (has_wide_sets) {
    if (isa == Isa::avx2) return Target<Isa::avx2>::run<Loop, Arguments...>;
    if constexpr (builds_avx512) {
      if (isa == Isa::avx512) return Target<Isa::avx512>::run<Loop, Arguments...>;
    }
    if constexpr (emulates_avx512<Loop>) {
      if (isa == Isa::avx512_emulated) return Target<Isa::avx512_emulated>::run<Loop, Arguments...>;
    }
  }
  if (isa != Isa::baseline) fail_not_built(isa, "this function");
  return Target<Isa::baseline>::run<Loop, Arguments...>;
}

}  // namespace bplg::detail::cpu
