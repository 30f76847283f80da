// Copies interleaved lines, here columns, whose rows start within sectors. A block that took one group of
// columns would request two sectors a row for one sector's worth. So it takes a strip of many groups, one
// after another, and moves each sector whole, when the first group needs it or the last is done with it:
//
//                 group 0         group 1
//   row 0     │a a a a a a a a│b b b b b b b b│
//   row 1      a a a a a a a│b b b b b b b b│c       loaded with group 0: a, and what it needs of b
//   row 2      a a a a a a│b b b b b b b b│c c
//
// A thread copies one column of each group, in rows that lie whole sectors apart. So it loads either always
// for the present group or always one ahead, into one of two planes of shared memory. Likewise it stores
// either at once or one group late, from registers.
//
// In a closed strip, the end of each row shares a sector, a seam, with the start of the next. Seams are
// loaded first and stored last, so the last columns wait in a third plane, and the first results in one of
// their own.
#pragma once

#include <bplg/gpu/tree_arrays.hpp>

namespace bplg::detail::gpu {

template <class Shape, class Output, class... Inputs>
class TreeStrip {
 public:
  using In = OneOrTuple<typename Inputs::Value...>;
  using Out = typename Output::Value;
  static constexpr int inputs = sizeof...(Inputs);
  using Group = TreeGroup<inputs + 2>;

  BPLG_DEVICE TreeStrip(const TreeArray* arrays, const Group& group, TreeAlignment alignment, char* shared)
      : arrays_(arrays),
        group_(group),
        width_(static_cast<int>(group.lines)),
        aligned_(alignment != TreeAlignment::scalars),
        shared_(shared) {
    find_columns(Each{});
  }

  BPLG_DEVICE void load_seams() const {
    if constexpr (closed) load_all<true>(Each{});
  }

  // Moves on to the group that starts at column `first`. The block must then wait.
  BPLG_DEVICE void load_group(int first) {
    column_ = first + lane();
    load_all<false>(Each{});
    find_runs(Each{});
    constants_ = line_constants<Inputs...>(arrays_, group_, column_, Each{});
  }

  BPLG_DEVICE In read(int item) const { return read_all(item, Each{}); }

  BPLG_DEVICE void write(int item, const Out& value) const {
    store<sizeof(Out)>(runs_[inputs] + item * row_bytes<Output>, value);
  }

  // `verdict` is that of the thread's column, and blank(code) gives what fills one that is not kept.
  template <class Blank>
  BPLG_DEVICE void store_group(Verdict verdict, const Blank& blank) {
    const bool late = columns_[inputs].shift != 0;
    if (!late) hold(verdict, blank);
    Route route = route_of<Output, inputs>();
    route.taken = route.taken && holds_;
    for_rows<Output, inputs, false>(route, [&](int turn, char* address) { put(address, held_.item[turn]); });
    if (late) hold(verdict, blank);
    if (closed && run() == 0 && column_ < width_ && (column_ < lines || column_ >= width_ - lines))
      verdict_at_end(column_) = verdict;
  }

  template <class Blank>
  BPLG_DEVICE void store_seams(const Blank& blank) const {
    if constexpr (closed) {
      const Route route = seam_route<Output, inputs>();
      if (!route.taken) return;
      const Verdict verdict = verdict_at_end(route.column);
      if (!verdict.kept && verdict.code == Verdict::pending) return;
      const char* const results = result(route.row, route.column, route.column % lines);
      for_rows<Output, inputs, true>(route, [&](int turn, char* address) {
        put(address,
            verdict.kept ? load<Out, sizeof(Out)>(results + turn * turn_bytes<Output>) : blank(verdict.code));
      });
    }
  }

 private:
  using Each = IndicesTo<inputs>;
  static constexpr int lines = Shape::lines, runs = Shape::runs;
  static constexpr bool closed = Shape::copy == TreeCopy::closed_strip;

  // One seam more than there are rows.
  template <bool Seams>
  static constexpr int turns = (Shape::length + (Seams ? 1 : 0) + runs - 1) / runs;

  // The columns in a sector. An array whose columns are not adjacent is copied without regard to sectors.
  template <class Source>
  static constexpr int in_sector =
      Source::known_next == Source::bytes ? tree_sector_bytes / Source::bytes : 1;
  template <class Source>
  static constexpr int row_bytes = lines* Source::bytes;
  template <class Source>
  static constexpr int turn_bytes = runs* row_bytes<Source>;

  static BPLG_DEVICE int lane() { return static_cast<int>(Shape::line_of(thread_index())); }
  static BPLG_DEVICE int run() { return static_cast<int>(Shape::run_of(thread_index())); }

  // A thread copies rows row, row + runs, … of a column; if `first_only`, one of them at most.
  struct Route {
    bool taken;
    int row, column;
    bool first_only;
  };

  // Of a column's element within its sector, in the thread's rows.
  template <class Source, int K>
  BPLG_DEVICE int position(int column) const {
    const auto offset = static_cast<unsigned>(sector_offset(group_.first[K] + run() * arrays_[K].step));
    return static_cast<int>((offset / Source::bytes + column) % in_sector<Source>);
  }

  template <class Source, int K>
  BPLG_DEVICE bool has_seams() const {
    const Size gap = arrays_[K].step - width_ * Source::bytes;
    return closed && in_sector<Source> > 1 && gap >= 0 && gap < tree_sector_bytes && gap % Source::bytes == 0;
  }

  // From row to row, in columns.
  template <class Source, int K>
  BPLG_DEVICE int pitch() const {
    return has_seams<Source, K>() ? static_cast<int>(arrays_[K].step) / Source::bytes : width_;
  }

  // What a thread copies of an array: in each round, the column `shift` from its own, if that is one of
  // `count` from `least` on.
  struct Columns {
    char* row;  // column 0 of its first
    int shift, least, count;
  };

  template <class Source, int K>
  BPLG_DEVICE void find_columns() {
    if (!Source::staged) return;
    const bool seams = has_seams<Source, K>();
    const int at = position<Source, K>(lane());
    const int least = seams ? at : 0;
    const int end = bplg::min(width_, pitch<Source, K>() - (seams ? in_sector<Source> - 1 - at : 0));
    const bool ahead = K < inputs && at > lane();
    const bool late = K == inputs && lane() + in_sector<Source> - at > lines;
    columns_[K] = {kept_global(group_.first[K] + run() * arrays_[K].step),
                   kept(ahead  ? lines
                        : late ? -lines
                               : 0),
                   closed ? kept(least) : 0, closed ? kept(bplg::max(end - least, 0)) : width_};
  }

  template <int... K>
  BPLG_DEVICE void find_columns(Indices<K...> /*inputs*/) {
    (find_columns<Inputs, K>(), ...);
    find_columns<Output, inputs>();
  }

  template <class Source, int K>
  BPLG_DEVICE Route route_of() const {
    if (!Source::staged) return {};
    const Columns& own = columns_[K];
    const int column = column_ + own.shift;
    return {static_cast<unsigned>(column - own.least) < static_cast<unsigned>(own.count), run(), column,
            false};
  }

  // The sector in which the thread's rows start. If several rows start in it, it belongs to the first.
  template <class Source, int K>
  BPLG_DEVICE Route seam_route() const {
    const int before = position<Source, K>(0);
    const int apart = pitch<Source, K>();
    const int ahead = lane() - before + in_sector<Source> * apart;
    const bool taken = Source::staged && has_seams<Source, K>() && before > 0 && lane() < in_sector<Source> &&
                       (before <= apart || run() == 0) && ahead % apart < width_;
    return {taken, run() + ahead / apart - in_sector<Source>, ahead % apart, before > apart};
  }

  // Calls f(turn, address) for each row of the route that is in memory.
  template <class Source, int K, bool Seams, class F>
  BPLG_DEVICE void for_rows(const Route& route, const F& f) const {
    if (!Source::staged || !route.taken) return;
    constexpr int end = Shape::length - Source::trail;
    constexpr int reach = Seams ? in_sector<Source> : 0;  // of a row from the thread's own
    const Size step = arrays_[K].step;
    char* address =
        columns_[K].row + route.column * Source::next(arrays_[K]) + (Seams ? (route.row - run()) * step : 0);
    BPLG_UNROLL
    for (int turn = 0; turn < turns<Seams>; ++turn, address += runs * step) {
      if (turn == 1 && route.first_only) return;
      const bool begun = turn * runs - reach >= Source::lead || route.row >= Source::lead - turn * runs;
      if (begun && ((turn + 1) * runs + reach <= end || route.row < end - turn * runs)) f(turn, address);
    }
  }

  // Where array k's planes start. The output's follow the inputs', if it can take the place of none.
  static BPLG_DEVICE constexpr int offset_of(int k) {
    constexpr int bytes[] = {(Inputs::staged ? plane_bytes(lines, Shape::length, Inputs::bytes) : 0)...,
                             plane_bytes(lines, Shape::length, Output::bytes)};
    int offset = 0;
    for (int j = 0; j < k; ++j) offset += planes_of(Shape::copy) * bytes[j];
    return offset;
  }

  static BPLG_DEVICE constexpr int host() {
    constexpr bool fits[] = {(Inputs::staged && Inputs::bytes == Output::bytes)...};
    int k = 0;
    while (k < inputs && !fits[k]) ++k;
    return k;
  }

  // After those come the first results of a closed strip, and then the verdicts of its first and last
  // columns.
  static BPLG_DEVICE constexpr int first_results() {
    return offset_of(host() < inputs ? inputs : inputs + 1);
  }

  template <class Source, int K>
  BPLG_DEVICE int plane_of(int column) const {
    constexpr int offset = offset_of(K);
    constexpr int bytes = plane_bytes(lines, Shape::length, Source::bytes);
    const unsigned plane = closed && column >= width_ - lines ? 2 : static_cast<unsigned>(column) / lines % 2;
    return offset + static_cast<int>(plane) * bytes;
  }

  template <class Source>
  BPLG_DEVICE char* in_plane(int plane, int row, int place) const {
    return shared_ + (plane + (row * row_bytes<Source> + place * Source::bytes));
  }

  BPLG_DEVICE char* result(int row, int column, int place) const {
    constexpr int first = first_results();
    return in_plane<Output>(closed && column < lines ? first : plane_of<Output, host()>(column), row, place);
  }

  BPLG_DEVICE Verdict& verdict_at_end(int column) const {
    constexpr int offset = first_results() + plane_bytes(lines, Shape::length, Output::bytes);
    return reinterpret_cast<Verdict*>(shared_ + offset)[column < lines ? column : lines + column % lines];
  }

  // All loads come before their stores, so that many are in flight.
  template <bool Seams, int... K>
  BPLG_DEVICE void load_all(Indices<K...> /*inputs*/) const {
    const Route routes[] = {(Seams ? seam_route<Inputs, K>() : route_of<Inputs, K>())...};
    Tuple<Values<typename Inputs::Value, turns<Seams>>...> values;
    (fetch<Inputs, K, Seams>(routes[K], bplg::element<K>(values)), ...);
    (stage<Inputs, K, Seams>(routes[K], bplg::element<K>(values)), ...);
  }

  template <class Source, int K, bool Seams, class T, int Turns>
  BPLG_DEVICE void fetch(const Route& route, Values<T, Turns>& values) const {
    for_rows<Source, K, Seams>(route, [&](int turn, const char* address) {
      values.item[turn] =
          Source::widens && aligned_ ? load<T, sizeof(T)>(address) : load<T, alignof(T)>(address);
    });
  }

  template <class Source, int K, bool Seams, class Fetched>
  BPLG_DEVICE void stage(const Route& route, const Fetched& values) const {
    char* const first =
        in_plane<Source>(plane_of<Source, K>(route.column), route.row, Seams ? route.column % lines : lane());
    for_rows<Source, K, Seams>(route, [&](int turn, const char* /*address*/) {
      store<Source::bytes>(first + turn * turn_bytes<Source>, values.item[turn]);
    });
  }

  template <int... K>
  BPLG_DEVICE void find_runs(Indices<K...> /*inputs*/) {
    const int row = run() * Shape::items;
    ((runs_[K] = Inputs::staged ? kept_shared(in_plane<Inputs>(plane_of<Inputs, K>(column_), row, lane()))
                                : nullptr),
     ...);
    runs_[inputs] = kept_shared(result(row, column_, lane()));
  }

  template <int... K>
  BPLG_DEVICE In read_all(int item, Indices<K...> /*inputs*/) const {
    return one_or_tuple(
        item_of_run<Shape, Inputs>(runs_[K], row_bytes<Inputs>, bplg::element<K>(constants_), item)...);
  }

  // Takes the thread's rows of the present column into registers.
  template <class Blank>
  BPLG_DEVICE void hold(Verdict verdict, const Blank& blank) {
    holds_ = verdict.kept || verdict.code != Verdict::pending;
    if (!verdict.kept) {
      for (Out& value : held_.item) value = blank(verdict.code);
      return;
    }
    const char* const results = result(run(), column_, lane());
    for_rows<Output, inputs, false>({true, run(), column_, false}, [&](int turn, const char* /*address*/) {
      held_.item[turn] = load<Out, sizeof(Out)>(results + turn * turn_bytes<Output>);
    });
  }

  BPLG_DEVICE void put(char* address, const Out& value) const {
    if (Output::widens && aligned_) return store<sizeof(Out)>(address, value);
    store<alignof(Out)>(address, value);
  }

  const TreeArray* arrays_;
  const Group& group_;
  int width_;
  bool aligned_;
  char* shared_;
  Columns columns_[inputs + 1] = {};
  int column_ = 0;
  char* runs_[inputs + 1] = {};  // the thread's, in the present group
  Tuple<typename Inputs::Value...> constants_;
  Values<Out, turns<false>> held_;
  bool holds_ = false;
};

}  // namespace bplg::detail::gpu
