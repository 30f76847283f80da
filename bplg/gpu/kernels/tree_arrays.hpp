// What the ways of copying a Tree's lines share. Each stages the inputs in shared memory, where they
// wait for the second reading, unless they are held: see tree_lines.hpp. The output takes the place of an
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
  unsigned lines;       // that exist

  template <int Outer>
  BPLG_DEVICE TreeGroup(const TreeParameters<Outer>& p, unsigned group, unsigned capacity) {
    const Size line = Size{Outer == 0 ? group : group % p.groups} * capacity;
    lines = static_cast<unsigned>(bplg::min(p.lines - line, Size{capacity}));
    BPLG_UNROLL
    for (int k = 0; k < Arrays; ++k) first[k] = p.arrays[k].address + line * p.arrays[k].next;
    unsigned rest = group / p.groups;
    BPLG_UNROLL
    for (int axis = 0; axis < Outer; ++axis) {
      const auto count = static_cast<unsigned>(p.outer[axis].count);
      const unsigned index = axis + 1 == Outer ? rest : rest % count;
      rest /= count;
      BPLG_UNROLL
      for (int k = 0; k < Arrays; ++k) first[k] += index * p.outer[axis].strides[k];
    }
  }
};

// The inputs that are not staged, for one line of a group.
template <class... Inputs, int Arrays, int... K>
BPLG_DEVICE Tuple<typename Inputs::Value...> line_constants(const TreeArray* arrays,
                                                            const TreeGroup<Arrays>& group, unsigned line,
                                                            Indices<K...> /*inputs*/) {
  return bplg::tuple(
      Inputs::constant(arrays[K], group.first[K] + line * arrays[K].next, line < group.lines)...);
}

// An item of the thread's run, in a whole line whose lead and trail have not been staged as zeros.
template <class Shape, class Source, class T>
BPLG_DEVICE T item_of_line(const char* run, int pitch, const T& constant, int item) {
  bool absent = false;
  BPLG_UNROLL
  for (int k = -Source::trail; k < Source::lead; ++k) {
    const int row = k < 0 ? Shape::length + k : k;
    absent = absent ||
             (item == row % Shape::items && Shape::rank_of(thread_index()) == unsigned(row / Shape::items));
  }
  if (absent) return T{};
  return Source::staged ? load<T, sizeof(T)>(run + item * pitch) : constant;
}

// The same in a tile, which has `rest` elements from its first on, and zeros staged for a lead and a trail.
template <class Shape, class Source, class T>
BPLG_DEVICE T item_of_tile(const char* run, int pitch, const T& constant, int item, bool first_tile,
                           int rest) {
  if (Source::staged) return load<T, sizeof(T)>(run + item * pitch);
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
