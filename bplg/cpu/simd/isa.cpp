#include <bplg/core/error.hpp>
#include <bplg/core/immortal.hpp>
#include <bplg/cpu/simd/isa.hpp>

#include <cstdlib>
#include <cstring>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace bplg::detail::cpu {
namespace {

constexpr Isa real_sets[] = {Isa::avx512, Isa::avx2, Isa::baseline};  // the best first

std::string supported_names() {
  std::string names;
  for (const Isa isa : real_sets) {
    if (is_supported(isa)) names += text(names.empty() ? "" : ", ", name_of(isa));
  }
  return names;
}

}  // namespace

bool is_supported(Isa isa) {
#if defined(__x86_64__)
  __builtin_cpu_init();  // a plan may be made by a static constructor
  const bool avx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  if (isa == Isa::avx2 || isa == Isa::avx512_emulated) return avx2;
  if (isa == Isa::avx512) {
    return builds_avx512 && avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
  }
#endif
  return isa == Isa::baseline;
}

const char* name_of(Isa isa) {
#if defined(__x86_64__)
  constexpr const char* baseline = "sse2";
#elif defined(__aarch64__)
  constexpr const char* baseline = "neon";
#else
  constexpr const char* baseline = "generic";
#endif
  constexpr const char* names[isa_count] = {baseline, "avx2", "avx512", "avx512-emulated"};
  return names[static_cast<int>(isa)];
}

Isa chosen_isa() {
  const char* const wanted = std::getenv("BPLG_ISA");
  if (wanted == nullptr || *wanted == '\0') {
    for (const Isa isa : real_sets) {
      if (is_supported(isa)) return isa;
    }
    return Isa::baseline;
  }
  for (int number = 0; number < isa_count; ++number) {
    const auto isa = static_cast<Isa>(number);
    if (std::strcmp(wanted, name_of(isa)) != 0) continue;
    if (is_supported(isa)) return isa;
    fail<DeviceError>("BPLG_ISA is ", wanted,
                      ", which this processor or this build lacks; unset it, or choose from ",
                      supported_names());
  }
  fail("BPLG_ISA is \"", wanted, "\", which is no instruction set; unset it, or choose from ",
       supported_names());
}

void fail_not_built(Isa isa, const std::string& what) {
  fail<DeviceError>("BPLG_ISA is ", name_of(isa), ", but ", what,
                    " was not built for it; unset it, or build with BPLG_EMULATE_AVX512 defined");
}

std::string isa_name() { return name_of(chosen_isa()); }

std::string processor_name() {
#if defined(__x86_64__)
  // CPUID is slow under a hypervisor, and every plan asks.
  struct Brand {
    std::string name;

    Brand() {
      unsigned words[13] = {};
      for (unsigned part = 0, *w = words; part < 3; ++part, w += 4)
        __get_cpuid(0x80000002U + part, w, w + 1, w + 2, w + 3);
      name = reinterpret_cast<const char*>(words);
      name.erase(name.find_last_not_of(' ') + 1);
      name.erase(0, name.find_first_not_of(' '));
    }
  };
  if (const std::string& name = immortal<Brand>().name; !name.empty()) return name;
#endif
  return "unknown";
}

}  // namespace bplg::detail::cpu
