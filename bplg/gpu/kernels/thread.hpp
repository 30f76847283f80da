// The thread layer: the only place that names CUDA's and OpenCL's built-ins. For any other compiler they are
// declared and never defined, so that tools can read the device headers as plain C++.
#pragma once

#include <bplg/core/half.hpp>

#if defined(__CUDACC__)
/// Marks a function for the device alone, and forces it inline.
#define BPLG_DEVICE __device__ __forceinline__

#define BPLG_KERNEL(threads, blocks) __global__ __launch_bounds__(threads, blocks)
#define BPLG_GRID_CONSTANT __grid_constant__
#else
#define BPLG_DEVICE inline
#define BPLG_KERNEL(threads, blocks)
#define BPLG_GRID_CONSTANT
#endif

#if defined(__CUDACC__) || defined(BPLG_OPENCL)
#define BPLG_PRAGMA(words) _Pragma(#words)
#define BPLG_UNROLL_BY(times) BPLG_PRAGMA(unroll(times))
#else
#define BPLG_UNROLL_BY(times)
#endif

namespace bplg::detail::gpu {

// The lanes of the warp-level functions below. A planner may use those only on a device with such warps.
inline constexpr unsigned warp_size = 32;
inline constexpr unsigned whole_warp = 0xffffffffU;

#if defined(__CUDACC__)

BPLG_DEVICE unsigned thread_index() { return threadIdx.x; }
// The same, but new to the compiler, which then holds on to nothing that it derived from an earlier one.
BPLG_DEVICE unsigned fresh_thread_index() {
  unsigned index;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  return index;
}
BPLG_DEVICE unsigned block_index() { return blockIdx.x; }
// Lets the compiler rely on value < bound. The comparison is dead code, which ptxas drops and the simulator
// checks. It must come second, or NVRTC 13.0 makes less use of the assumption.
BPLG_DEVICE void assume_below(unsigned value, unsigned bound) {
  __builtin_assume(value < bound);
  asm volatile("{ .reg .pred assumed; setp.lt.u32 assumed, %0, %1; }" : : "r"(value), "r"(bound));
}
BPLG_DEVICE void block_barrier() { __syncthreads(); }
BPLG_DEVICE bool block_barrier_or(bool condition) { return __syncthreads_or(condition) != 0; }
BPLG_DEVICE void warp_barrier() { __syncwarp(); }
BPLG_DEVICE unsigned lanes_where(bool condition) { return __ballot_sync(whole_warp, condition); }
BPLG_DEVICE unsigned shuffle_xor(unsigned lanes, unsigned word, int distance) {
  return __shfl_xor_sync(lanes, word, distance);
}
BPLG_DEVICE unsigned long long high_product(unsigned long long a, unsigned long long b) {
  return __umul64hi(a, b);
}

// A pointer that the compiler knows to be to global memory. Not by __cvta_global_to_generic: with that, NVRTC
// 13.0 may never finish inferring address spaces.
BPLG_DEVICE char* global_pointer(unsigned long long address) {
  char* const pointer = reinterpret_cast<char*>(address);
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

BPLG_DEVICE char* shared_memory() {
  extern __shared__ __align__(16) char bplg_shared[];
  return bplg_shared;
}

// The same value, but kept in a register. Where registers are scarce, the compiler would rather derive an
// address again at each use, from the kernel's argument up.
BPLG_DEVICE int in_register(int value) {
  asm volatile("" : "+r"(value));
  return value;
}
BPLG_DEVICE char* global_in_register(char* pointer) {
  auto address = reinterpret_cast<unsigned long long>(pointer);
  asm volatile("" : "+l"(address));
  return global_pointer(address);
}
BPLG_DEVICE char* shared_in_register(char* pointer) {
  constexpr int bias = 16;  // NVRTC 13.0 splits a wide access whose offset from such an address is 0
  unsigned long long address = __cvta_generic_to_shared(pointer - bias);
  asm volatile("" : "+l"(address));
  return static_cast<char*>(__cvta_shared_to_generic(address)) + bias;
}

template <class Word>
BPLG_DEVICE Word load_unchanging(const Word* word) {
  return __ldg(word);
}

using Floats2 = float2;
using Floats4 = float4;
using Bits64 = double;
using Bits64x2 = double2;

#elif defined(BPLG_OPENCL)

BPLG_DEVICE unsigned thread_index() { return opencl::get_local_id(0); }
BPLG_DEVICE unsigned fresh_thread_index() { return thread_index(); }
BPLG_DEVICE unsigned block_index() { return opencl::get_group_id(0); }
BPLG_DEVICE void assume_below(unsigned value, unsigned bound) { __builtin_assume(value < bound); }
BPLG_DEVICE void block_barrier() { opencl::barrier(); }
BPLG_DEVICE bool block_barrier_or(bool condition) {
  block_barrier();  // the last vote has been read
  if (thread_index() == 0) opencl::bplg_vote = 0;
  block_barrier();
  if (condition) opencl::atomic_or(&opencl::bplg_vote, 1);
  block_barrier();
  return opencl::bplg_vote != 0;
}
// OpenCL 1.2 has no warps. The whole block meets each warp's barrier, and no plan asks for a shuffle.
BPLG_DEVICE void warp_barrier() { block_barrier(); }
unsigned lanes_where(bool condition);
unsigned shuffle_xor(unsigned lanes, unsigned word, int distance);
BPLG_DEVICE unsigned long long high_product(unsigned long long a, unsigned long long b) {
  return opencl::mul_hi(a, b);
}

BPLG_DEVICE char* global_pointer(unsigned long long address) { return reinterpret_cast<char*>(address); }
BPLG_DEVICE char* shared_memory() { return opencl::bplg_shared; }
BPLG_DEVICE int in_register(int value) { return value; }
BPLG_DEVICE char* global_in_register(char* pointer) { return pointer; }
BPLG_DEVICE char* shared_in_register(char* pointer) { return pointer; }
template <class Word>
BPLG_DEVICE Word load_unchanging(const Word* word) {
  return *word;
}

// A device may have no doubles, and must still move 64-bit integers.
using Floats2 = float __attribute__((ext_vector_type(2)));
using Floats4 = float __attribute__((ext_vector_type(4)));
using Bits64 = unsigned long long;
using Bits64x2 = Bits64 __attribute__((ext_vector_type(2)));

#else

unsigned thread_index();
unsigned fresh_thread_index();
unsigned block_index();
void assume_below(unsigned value, unsigned bound);
void block_barrier();
bool block_barrier_or(bool condition);
void warp_barrier();
unsigned lanes_where(bool condition);
unsigned shuffle_xor(unsigned lanes, unsigned word, int distance);
unsigned long long high_product(unsigned long long a, unsigned long long b);
char* global_pointer(unsigned long long address);
char* shared_memory();
int in_register(int value);
char* global_in_register(char* pointer);
char* shared_in_register(char* pointer);
template <class Word>
Word load_unchanging(const Word* word);

struct Floats2;
struct Floats4;
using Bits64 = double;
struct Bits64x2;

#endif

// From sm_80 on, 16 aligned bytes can go from global to shared memory through neither a register nor L1. The
// thread must await its copies before it meets the barrier behind which they are read.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
inline constexpr bool has_async_copy = true;
BPLG_DEVICE void start_copy(char* shared, const char* global) {
  const auto to = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"(to), "l"(global));
}
BPLG_DEVICE void await_copies() { asm volatile("cp.async.wait_all;" : : : "memory"); }
#else
inline constexpr bool has_async_copy = false;
void start_copy(char* shared, const char* global);
void await_copies();
#endif

template <class T, int N>
struct Values {
  T item[N];
};

// The largest power of two, up to 16, that divides `bytes`.
BPLG_FN constexpr int word_bytes(Size bytes) {
  return bytes % 16 == 0 ? 16 : static_cast<int>(bytes & -bytes);
}

// A type that one instruction moves, made of registers as wide as T's own so that nothing is repacked.
template <class T, int Bytes>
using WordOf = Conditional<
    Bytes == 16, Conditional<alignof(T) == 8, Bits64x2, Floats4>,
    Conditional<Bytes == 8, Conditional<alignof(T) == 8, Bits64, Floats2>,
                Conditional<Bytes == 4, float, Conditional<Bytes == 2, unsigned short, unsigned char>>>>;

// Moves a T in words of `Bytes`, to which `address` is aligned; they lie `pitch` bytes apart.
template <class T, int Bytes, bool Unchanging = false>
BPLG_DEVICE T load(const char* address, unsigned pitch = Bytes) {
  using Word = WordOf<T, Bytes>;
  Values<Word, sizeof(T) / Bytes> words;
  static_for<sizeof(T) / Bytes>([&](auto w) {
    const auto* word = reinterpret_cast<const Word*>(address + Size{w.value} * pitch);
    if constexpr (Unchanging) {
      words.item[w.value] = load_unchanging(word);
    } else {
      words.item[w.value] = *word;
    }
  });
  return bit_cast<T>(words);
}

template <int Bytes, class T>
BPLG_DEVICE void store(char* address, const T& value, unsigned pitch = Bytes) {
  using Word = WordOf<T, Bytes>;
  const auto words = bit_cast<Values<Word, sizeof(T) / Bytes>>(value);
  static_for<sizeof(T) / Bytes>(
      [&](auto w) { *reinterpret_cast<Word*>(address + Size{w.value} * pitch) = words.item[w.value]; });
}

// Element i of a table that starts on a 16-byte boundary and that no kernel writes.
template <class T>
BPLG_DEVICE T load_entry(const void* table, Size i) {
  return load<T, word_bytes(sizeof(T)), true>(static_cast<const char*>(table) + i * Size{sizeof(T)});
}

}  // namespace bplg::detail::gpu
