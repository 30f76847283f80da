/// A line of `Length` values in the registers of `Threads` threads, for use inside your own kernel.
///
/// Lines are striped: item i of thread t is element t + i · `Threads`, so global loads and stores coalesce.
/// Every thread of the block must make each call. A block may hold several lines, each with its own `Storage`
/// and its own threads, numbered from 0. The storage is free for other uses as soon as a call returns.
#pragma once

#include <bplg/gpu/kernels/thread.hpp>

namespace bplg {
namespace detail::gpu {

// Room for a T that one instruction can fill, and that __shared__ memory may hold whatever T's constructors.
template <class T>
struct alignas(word_bytes(sizeof(T))) SharedCell {
  char bytes[sizeof(T)];

  BPLG_DEVICE T get() const { return load<T, word_bytes(sizeof(T))>(bytes); }
  BPLG_DEVICE void put(const T& value) { store<word_bytes(sizeof(T))>(bytes, value); }
};

}  // namespace detail::gpu

/// Reorders a line through shared memory. `Threads` must divide `Length`.
template <class T, int Length, int Threads>
class BlockExchange {
  static_assert(Threads >= 1 && Length >= 1 && Length % Threads == 0,
                "bplg: the number of threads must divide the length");

  // A spare cell after each row of banks spreads strides that are powers of two over all the banks.
  static constexpr unsigned row = 128 / detail::gpu::word_bytes(sizeof(T));

 public:
  static constexpr int items = Length / Threads;  ///< values in each thread

  /// Declare it __shared__.
  struct Storage {
    detail::gpu::SharedCell<T> cells[Length + (Length - 1) / row];

    BPLG_DEVICE T operator[](unsigned element) const { return cells[element + element / row].get(); }
    BPLG_DEVICE void put(unsigned element, const T& value) { cells[element + element / row].put(value); }
  };

  /// `thread` is this thread's number within its line, by default threadIdx.x.
  BPLG_DEVICE explicit BlockExchange(Storage& storage, unsigned thread = detail::gpu::thread_index())
      : storage_(storage), thread_(thread) {}

  BPLG_DEVICE unsigned element(int item) const { return thread_ + item * Threads; }

  /// Sets element k of y to pick(k, line), where line[j] is element j of x. y may be x, or a line of another
  /// length.
  template <class U, int Count, class Pick>
  BPLG_DEVICE void gather(const T (&x)[items], U (&y)[Count], Pick pick) const {
    move(
        x, y, [&](int i) { return element(i); },
        [&](int i, const Storage& line) { return pick(element(i), line); });
  }

  // The same for a line that is not striped: x[i] is element holds(i), and y[i] = pick(i, line).
  template <class U, int Count, class Holds, class Pick>
  BPLG_DEVICE void move(const T (&x)[items], U (&y)[Count], Holds holds, Pick pick) const {
    BPLG_UNROLL
    for (int i = 0; i < items; ++i) storage_.put(holds(i), x[i]);
    detail::gpu::block_barrier();
    BPLG_UNROLL
    for (int i = 0; i < Count; ++i) y[i] = pick(i, storage_);
    detail::gpu::block_barrier();
  }

 private:
  Storage& storage_;
  unsigned thread_;
};

}  // namespace bplg
