// The first header of a kernel that Clang compiles for OpenCL: the built-ins that the printer knows by name,
// and the entry. See bplg/runtime/opencl/compiler.hpp.
#pragma once

using size_t = decltype(sizeof 0);  // as NVRTC has it

namespace opencl {

extern "C" {
__attribute__((const)) size_t get_local_id(unsigned dimension);
__attribute__((const)) size_t get_group_id(unsigned dimension);
__attribute__((const)) unsigned long long mul_hi(unsigned long long a, unsigned long long b);
void barrier();  // for local and global memory
void atomic_or(int* local, int bits);

// In local memory.
alignas(16) extern char bplg_shared[];
extern int bplg_vote;
}

// OpenCL 1.2 passes a buffer only as an argument of its own. So each of the `AddressWords` arrives as an
// offset into one of the `buffers`, and becomes an address here.
template <int Count, int... AddressWords, class Parameters, class... Buffers>
inline __attribute__((always_inline)) void enter(void (*kernel)(Parameters), const unsigned long long* given,
                                                 Buffers... buffers) {
  unsigned long long words[Count];
  static_assert(sizeof(Parameters) == sizeof words);
  __builtin_memcpy(words, given, sizeof words);
  ((words[AddressWords] = reinterpret_cast<unsigned long long>(buffers + given[AddressWords])), ...);
  kernel(*reinterpret_cast<const Parameters*>(words));
}

}  // namespace opencl
