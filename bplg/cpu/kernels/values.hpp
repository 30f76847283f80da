// Values in packs. Wide<T, W> is T with a pack for each of its scalars: Wide<Complex<float>, 8> is
// Complex<Pack<float, 8>>, and Wide<T, 0> is T itself.
//
// In memory, values are always plain arrays of T, one array for each member of a Tuple.
#pragma once

#include <bplg/core/lanes.hpp>
#include <bplg/cpu/kernels/loops.hpp>
#include <bplg/cpu/simd/records.hpp>

namespace bplg::detail::cpu {

template <class T, int W>
struct Widening {
  using Type = Conditional<is_number<T> && W != 0, Pack<T, W>, T>;
};
template <template <class...> class Struct, class... Parts, int W>
struct Widening<Struct<Parts...>, W> {
  using Type = Struct<typename Widening<Parts, W>::Type...>;
};
template <class T, int W>
using Wide = typename Widening<T, W>::Type;

// C++17 cannot list a struct's fields, but it can try to initialise them all from numbers of one size.
template <int Bytes, int Field>
struct AnyNumber {
  template <class T, class = If<is_number<T> && sizeof(T) == Bytes>>
  operator T() const;  // NOLINT(google-explicit-constructor)
};
template <class T, int... I>
auto from_numbers(Indices<I...> /*fields*/) -> decltype(T{AnyNumber<alignof(T), I>{}...});

template <class T>
inline constexpr int field_count = sizeof(T) / alignof(T);
template <class T>
using FromNumbers = decltype(from_numbers<T>(IndicesTo<field_count<T>>{}));

// Whether T is numbers of one size, 4 or 8 bytes, and `Packs` has a pack for each. Lanes and fields can then
// be moved about as bits.
template <class T, class Packs, int W>
inline constexpr bool is_uniform = (alignof(T) == 4 || alignof(T) == 8) && valid<FromNumbers, T> &&
                                   sizeof(Packs) == W * sizeof(T);

// Whether a loop whose values are of these types keeps its lanes in swapped order.
template <int W, class... T>
inline constexpr bool swaps_lanes = ((!is_tuple<T> && field_count<T> == 2 && alignof(T) * W == 32) && ...);

template <class T>
using Bits = Conditional<alignof(T) == 4, float, double>;

template <class T>
BPLG_FN std::byte* bytes_at(T& value) {
  return reinterpret_cast<std::byte*>(&value);
}
template <class T>
BPLG_FN const std::byte* bytes_at(const T& value) {
  return reinterpret_cast<const std::byte*>(&value);
}

// Hides where a pointer or an index came from. A compiler would otherwise keep a counter for each address
// that a node derives from it, and spill them all.
template <class T>
BPLG_FN T opaque(T value) {
  asm("" : "+r"(value));
  return value;
}

// The same anew in each round of a loop, so that what it points to is loaded where it is used.
template <class T>
BPLG_FN T* unhoisted(T* pointer) {
  asm volatile("" : "+r"(pointer));
  return pointer;
}

template <class Packs, class P>
BPLG_FN void set_fields(Packs& value, const P* fields) {
  BPLG_UNROLL
  for (unsigned f = 0; f < sizeof(Packs) / sizeof(P); ++f) fields[f].store(bytes_at(value) + f * sizeof(P));
}

template <class Packs, class P>
BPLG_FN void get_fields(const Packs& value, P* fields) {
  BPLG_UNROLL
  for (unsigned f = 0; f < sizeof(Packs) / sizeof(P); ++f)
    fields[f] = P::load(bytes_at(value) + f * sizeof(P));
}

// Calls f(field, its offset in packs, its bytes) for each field of one lane.
template <class T, class F>
BPLG_FN void for_fields(T& value, int lanes, int lane, const F& f) {
  BPLG_UNROLL
  for (Size field = 0; field < field_count<T>; ++field)
    f(bytes_at(value) + field * alignof(T), (field * lanes + lane) * alignof(T), alignof(T));
}

template <class T>
BPLG_FN T lane_of(const std::byte* packs, int lanes, int lane) {
  T value{};
  if constexpr (!__is_empty(T)) {
    for_fields(value, lanes, lane, [&](std::byte* field, Size at, Size bytes) BPLG_INLINE {
      __builtin_memcpy(field, packs + at, bytes);
    });
  }
  return value;
}

// Copied whole, a pair of floats would go through memory or an integer register, and stall.
template <class T, int Count>
BPLG_FN void copy_by_fields(std::byte* to, const std::byte* from) {
  BPLG_UNROLL
  for (unsigned offset = 0; offset < Count * sizeof(T); offset += alignof(T))
    __builtin_memcpy(to + offset, from + offset, alignof(T));
}

// A lane of x[0 … Width − 1] is Width adjacent values, and the lanes walk on from `first`.
template <class T, int W, class Way, int Width = 1>
BPLG_FN void load_values(Wide<T, W>* x, const std::byte* first) {
  if constexpr (W == 0) {
    copy_by_fields<T, Width>(bytes_at(*x), first);
  } else {
    static_assert(
        is_uniform<T, Wide<T, W>, W>,
        "bplg: a value between steps must be a number, a template on V whose fields are all V, or a "
        "Tuple of those");
    Pack<Bits<T>, W> fields[Width * field_count<T>];
    load_records<Way>(fields, first);
    BPLG_UNROLL
    for (int i = 0; i < Width; ++i) set_fields(x[i], fields + i * field_count<T>);
  }
}

template <class T, int W, class Way, int Width = 1>
BPLG_FN void store_values(const Wide<T, W>* x, std::byte* first) {
  if constexpr (W == 0) {
    copy_by_fields<T, Width>(first, bytes_at(*x));
  } else {
    static_assert(
        is_uniform<T, Wide<T, W>, W>,
        "bplg: a step must give a number, a template on V whose fields are all V, or a Tuple of those");
    Pack<Bits<T>, W> fields[Width * field_count<T>];
    BPLG_UNROLL
    for (int i = 0; i < Width; ++i) get_fields(x[i], fields + i * field_count<T>);
    store_records<Way>(fields, first);
  }
}

// Lane l of x[0 … R − 1] is the R values from first + l · step.
template <class T, int W, bool Swapped, int R>
BPLG_FN void load_lines(Wide<T, W>* x, const std::byte* first, Size step) {
  Pack<Bits<T>, W> fields[R * field_count<T>];
  load_transposed<Swapped>(fields, first, step);
  BPLG_UNROLL
  for (int i = 0; i < R; ++i) set_fields(x[i], fields + i * field_count<T>);
}

template <class T, int W, bool Swapped, int R>
BPLG_FN void store_lines(const Wide<T, W>* x, std::byte* first, Size step) {
  Pack<Bits<T>, W> fields[R * field_count<T>];
  BPLG_UNROLL
  for (int i = 0; i < R; ++i) get_fields(x[i], fields + i * field_count<T>);
  store_transposed<Swapped>(fields, first, step);
}

// An operator may give a scalar where its result is the same in every lane.
template <class To, class From>
BPLG_FN To spread(const From& x) {
  if constexpr (is_tuple<To> && !same<To, From>) {
    if constexpr (Members<To>::count == 1) {
      return {spread<decltype(To::first)>(x.first)};
    } else {
      return {spread<decltype(To::first)>(x.first), spread<decltype(To::rest)>(x.rest)};
    }
  } else {
    return as<To>(x);
  }
}

// The values of one tile, at first tile 0. It is a copy of its places, since a compiler must assume that
// every store changes the originals. `Dense` rows are known to be a value apart.
template <class T, int W, bool Dense = false>
class Rows {
 public:
  BPLG_FN Rows(const Frame& frame, const Place* places)
      : first_(frame(places->data)),
        row_(Dense ? Size{sizeof(T)} : places->row),
        next_(row_),
        tile_(places->tile) {}

  template <class Way, int Width = 1>
  BPLG_FN void load(Wide<T, W>* x, Size row) const {
    load_values<T, W, Way, Width>(x, first_ + row * row_);
  }

  template <class Way, int Width = 1>
  BPLG_FN void store(const Wide<T, W>* x, Size row) const {
    store_values<T, W, Way, Width>(x, first_ + row * row_);
  }

  // A lane is a row.
  template <bool Swapped, int R>
  BPLG_FN void load_lines(Wide<T, W>* x) const {
    cpu::load_lines<T, W, Swapped, R>(x, first_, row_);
  }
  template <bool Swapped, int R>
  BPLG_FN void store_lines(const Wide<T, W>* x) const {
    cpu::store_lines<T, W, Swapped, R>(x, first_, row_);
  }

  BPLG_FN void prefetch(Size row, Size ahead) const {
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(first_) + row * row_ + ahead;
    BPLG_UNROLL
    for (unsigned line = 0; line < W * sizeof(T); line += 64)
      __builtin_prefetch(reinterpret_cast<void*>(address + line));  // NOLINT(performance-no-int-to-ptr)
  }

  // Keeps the rows 0, step, 2 · step, …
  BPLG_FN void keep_every(Size step) { row_ *= step; }

  // Moves on by so many of the rows that it began with.
  BPLG_FN void advance(Size rows) { first_ = opaque(first_ + rows * next_); }
  BPLG_FN void next_tile() { first_ = opaque(first_ + tile_); }

  BPLG_FN const std::byte* address(Size row) const { return first_ + row * row_; }

  // Moves on by so many of the rows that it keeps.
  BPLG_FN void skip(Size rows) { first_ = opaque(first_ + rows * row_); }

 private:
  std::byte* first_;
  Size row_, next_, tile_;
};

// What a loop has in place of the rows that it does not use.
struct NoRows {
  BPLG_FN NoRows(const Frame& /*frame*/, const Place* /*places*/) {}
  BPLG_FN void keep_every(Size /*step*/) {}
  BPLG_FN void advance(Size /*rows*/) {}
  BPLG_FN void next_tile() {}
  BPLG_FN void skip(Size /*rows*/) {}
};

template <class First, class... Rest, int W, bool Dense>
class Rows<Tuple<First, Rest...>, W, Dense> {
  using Value = Wide<Tuple<First, Rest...>, W>;
  static constexpr bool more = sizeof...(Rest) != 0;
  template <class... T>
  struct Others {
    using Type = NoRows;
  };
  template <class Next, class... T>
  struct Others<Next, T...> {
    using Type = Rows<Tuple<Next, T...>, W, Dense>;
  };

 public:
  BPLG_FN Rows(const Frame& frame, const Place* places) : first_(frame, places), rest_(frame, places + 1) {}

  template <class Way, int Width = 1>
  BPLG_FN void load(Value* x, Size row) const {
    Wide<First, W> first[Width];
    first_.template load<Way, Width>(first, row);
    BPLG_UNROLL
    for (int i = 0; i < Width; ++i) x[i].first = first[i];
    if constexpr (more) {
      decltype(Value::rest) rest[Width];
      rest_.template load<Way, Width>(rest, row);
      BPLG_UNROLL
      for (int i = 0; i < Width; ++i) x[i].rest = rest[i];
    }
  }

  template <class Way, int Width = 1>
  BPLG_FN void store(const Value* x, Size row) const {
    Wide<First, W> first[Width];
    BPLG_UNROLL
    for (int i = 0; i < Width; ++i) first[i] = x[i].first;
    first_.template store<Way, Width>(first, row);
    if constexpr (more) {
      decltype(Value::rest) rest[Width];
      BPLG_UNROLL
      for (int i = 0; i < Width; ++i) rest[i] = x[i].rest;
      rest_.template store<Way, Width>(rest, row);
    }
  }

  BPLG_FN void prefetch(Size row, Size ahead) const { first_.prefetch(row, ahead); }

  BPLG_FN void keep_every(Size step) {
    first_.keep_every(step);
    rest_.keep_every(step);
  }

  BPLG_FN void advance(Size rows) {
    first_.advance(rows);
    rest_.advance(rows);
  }

  BPLG_FN void next_tile() {
    first_.next_tile();
    rest_.next_tile();
  }

  BPLG_FN void skip(Size rows) {
    first_.skip(rows);
    rest_.skip(rows);
  }

 private:
  Rows<First, W, Dense> first_;
  typename Others<Rest...>::Type rest_;
};

}  // namespace bplg::detail::cpu
