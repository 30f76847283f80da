// What the ways of copying a Tree's lines share. Each stages the inputs in shared memory, where they
// wait for the second reading, unless they are held: see tree_lines.hpp. An output takes the place of an
// input of its size, and leaves the same way.
#pragma once

#include <bplg/core/lanes.hpp>
#include <bplg/gpu/kernels/tree_block.hpp>

namespace bplg::detail::gpu {

// An array's elements. The first `Lead` and the last `Trail` of a line are zero, and are not in memory.
// `Next` is TreeArray::next where that follows from the type and the length, else −1.
template <class T, TreeAccess Access, int Lead = 0, int Trail = 0, Size Next = -1, bool Held = false>
struct TreeSource {
  using Value = T;
  static constexpr bool staged = Access == TreeAccess::dense || Access == TreeAccess::strided;
  static constexpr bool widens = sizeof(T) > alignof(T) && staged;
  static constexpr int lead = Lead, trail = Trail;
  static constexpr int bytes = sizeof(T);
  static constexpr Size known_next = Next;
  static constexpr bool held = Held;

  static BPLG_DEVICE Size step(const TreeArray& array) {
    return Access == TreeAccess::dense ? Size{sizeof(T)} : array.step;
  }

  static BPLG_DEVICE Size next(const TreeArray& array) { return Next == -1 ? array.next : Next; }

  // The one value of a line that is not staged.
  static BPLG_DEVICE T constant(const TreeArray& array, const char* line, bool exists) {
    if constexpr (Access == TreeAccess::by_value) return *reinterpret_cast<const T*>(array.value);
    if (Access == TreeAccess::per_line && exists) return load<T, alignof(T)>(line);
    return {};
  }

  // Whether row `row` of a tile is in memory, if the line has `rest` elements from the tile's first on.
  template <class Count>
  static BPLG_DEVICE bool covers(Count row, bool first_tile, Count rest) {
    return (Lead == 0 || row >= Lead || !first_tile) && row < rest - Trail;
  }
};

// The lines of a block: neighbours along the inner axis of the batch.
template <int Arrays>
struct TreeGroup {
  char* first[Arrays];  // element 0 of the first line
  Size problem;         // of the first line
  unsigned lines;       // that exist

  template <class P>
  BPLG_DEVICE TreeGroup(const P& p, unsigned group, unsigned capacity) {
    constexpr int outer = P::outer_count;
    const Size line = Size{outer == 0 ? group : group % p.groups} * capacity;
    lines = static_cast<unsigned>(bplg::min(p.lines - line, Size{capacity}));
    problem = line * p.next_problem;
    BPLG_UNROLL
    for (int k = 0; k < Arrays; ++k) first[k] = p.arrays[k].address + line * p.arrays[k].next;
    unsigned rest = group / p.groups;
    BPLG_UNROLL
    for (int axis = 0; axis < outer; ++axis) {
      const auto count = static_cast<unsigned>(p.outer[axis].count);
      const unsigned index = axis + 1 == outer ? rest : rest % count;
      rest /= count;
      problem += index * p.outer[axis].next_problem;
      BPLG_UNROLL
      for (int k = 0; k < Arrays; ++k) first[k] += index * p.outer[axis].strides[k];
    }
  }
};

struct TableMemory {
  template <class T>
  BPLG_DEVICE T load(const Table<T>& table, Size i) const {
    return load_entry<T>(table.data(), i);
  }
};

// An element as the operator takes it, from the values that the inputs store.
template <class... Stored>
BPLG_DEVICE auto tree_item(Size length, Size index, Size problem, const Stored&... values) {
  using Position = At<Size, Size, Size, TableMemory>;
  return TreeItem<OneValue<Computed<Stored>...>, Position>{
      as_one_value(static_cast<Computed<Stored>>(values)...),
      element_at(length, index, problem, TableMemory{})};
}

// Calls f(Int<j>, an empty TreeSource) for each array j of a list.
template <class... Sources, class F>
BPLG_DEVICE void for_each_source(List<Sources...> /*arrays*/, const F& f) {
  static_for<sizeof...(Sources)>([&](auto j) {
    const Tuple<Sources..., Nothing> all{};
    f(j, bplg::element<decltype(j)::value>(all));
  });
}

// What output j stores of a result.
template <int J, class Output, class Result>
BPLG_DEVICE typename Output::Value stored_part(const Result& result) {
  return static_cast<typename Output::Value>(Members<Result>::template get<J>(result));
}

template <class Stored, class Op>
BPLG_DEVICE Stored stored_blank(const Op& op, int code) {
  return static_cast<Stored>(blank_of<Computed<Stored>>(op, code));
}

// Stores value(j, output) as element i of each output, with no staging.
template <class... Outputs, class P, class Group, class Value>
BPLG_DEVICE void store_directly(List<Outputs...> outputs, const P& p, const Group& group, unsigned line,
                                Size i, const Value& value) {
  for_each_source(outputs, [&](auto j, auto output) {
    constexpr int k = P::array_count - 1 - sizeof...(Outputs) + decltype(j)::value;
    store<alignof(typename decltype(output)::Value)>(
        group.first[k] + line * p.arrays[k].next + i * p.arrays[k].step, value(j, output));
  });
}

template <class Outputs, class P, class Group, class Result>
BPLG_DEVICE void store_result(const P& p, const Group& group, unsigned line, Size i, const Result& result) {
  store_directly(Outputs{}, p, group, line, i, [&](auto j, auto output) {
    return stored_part<decltype(j)::value, decltype(output)>(result);
  });
}

// The inputs that are not staged, for one line of a group.
template <class... Inputs, int Arrays, int... K>
BPLG_DEVICE Tuple<typename Inputs::Value...> line_constants(const TreeArray* arrays,
                                                            const TreeGroup<Arrays>& group, unsigned line,
                                                            Indices<K...> /*inputs*/) {
  return bplg::tuple(
      Inputs::constant(arrays[K], group.first[K] + line * arrays[K].next, line < group.lines)...);
}

// One of the thread's items, in a whole line whose lead and trail have not been staged as zeros.
template <class Shape, class Source, class T>
BPLG_DEVICE T item_of_line(const char* items, int pitch, const T& constant, int item) {
  bool absent = false;
  BPLG_UNROLL
  for (int k = -Source::trail; k < Source::lead; ++k) {
    const int row = k < 0 ? Shape::length + k : k;
    absent = absent ||
             (item == row % Shape::items && Shape::rank_of(thread_index()) == unsigned(row / Shape::items));
  }
  if (absent) return T{};
  return Source::staged ? load<T, sizeof(T)>(items + item * pitch) : constant;
}

// The same in a tile, which has `rest` elements from its first on, and zeros staged for a lead and a trail.
template <class Shape, class Source, class T>
BPLG_DEVICE T item_of_tile(const char* items, int pitch, const T& constant, int item, bool first_tile,
                           int rest) {
  if (Source::staged) return load<T, sizeof(T)>(items + item * pitch);
  const int row = static_cast<int>(Shape::rank_of(thread_index())) * Shape::items + item;
  return Source::lead + Source::trail == 0 || Source::covers(row, first_tile, rest) ? constant : T{};
}

// How far into its sector an address lies.
BPLG_DEVICE int sector_offset(const char* address) {
  return static_cast<int>(reinterpret_cast<Size>(address)) & (tree_sector_bytes - 1);
}

// What one instruction moves at most.
template <class T>
using TreeWord = Values<T, tree_word_bytes / sizeof(T)>;

}  // namespace bplg::detail::gpu
