// Copies interleaved lines, here columns, whose rows start within sectors. A block that took one group of
// columns would request two sectors a row for one sector's worth. So it takes a strip of many groups, one a
// round, and moves each sector whole, when the first group needs it or the last is done with it:
//
//                 group 0         group 1
//   row 0     │a a a a a a a a│b b b b b b b b│
//   row 1      a a a a a a a│b b b b b b b b│c       loaded with group 0: a, and what it needs of b
//   row 2      a a a a a a│b b b b b b b b│c c
//
// A copying thread has one column of each group, in rows that lie whole sectors apart. So it loads either
// always for the present group or always one ahead, and stores either at once or one group late. What must
// wait does so in its registers: shared memory has only the present group, in a plane for each array.
//
// In a closed strip, the end of each row shares a sector, a seam, with the start of the next. Seams are
// loaded first and stored last, at no cost in room. A row's last inputs fall to just those threads that never
// load ahead, and its first results to those that never store late. Its last results stay in the plane.
//
// Where a thread moves several columns as one word, they count as one here.
#pragma once

#include <bplg/gpu/tree_planes.hpp>

namespace bplg::detail::gpu {

template <class Shape, class Output, class... Inputs>
class TreeStrip : public TreePlanes<Shape, Output, Inputs...> {
 public:
  using Out = typename Output::Value;
  static constexpr int inputs = sizeof...(Inputs);

  BPLG_DEVICE TreeStrip(const TreeArray* arrays, const TreeGroup<inputs + 2>& group, TreeAlignment alignment,
                        char* shared)
      : TreePlanes<Shape, Output, Inputs...>(shared),
        arrays_(arrays),
        group_(group),
        aligned_(alignment != TreeAlignment::scalars) {}

  // These two are for the threads of the tree, and the rest for those that copy.
  BPLG_DEVICE void seek(unsigned line) {
    constants_ = line_constants<Inputs...>(arrays_, group_, line, Each{});
  }
  BPLG_DEVICE auto read(int item) const { return read_all(item, Each{}); }

  // Loads the sectors in which the rows start.
  BPLG_DEVICE void begin_loads() {
    begin(Each{});
    load_early(0);
  }

  // Takes a round's early inputs into registers.
  BPLG_DEVICE void load_early(int round) { fetch_early(round, Each{}); }

  // Stages the group of a round, from 0 on. The block must then wait.
  BPLG_DEVICE void load_group(int round) { load_all(round, Each{}); }

  BPLG_DEVICE void begin_stores() { find_duty<Output, inputs>(); }

  // Once the `tree` has its verdicts. blank(code) gives what fills a column that is not kept.
  template <class Tree, class Blank>
  BPLG_DEVICE void store_group(int round, const Tree& tree, const Blank& blank) {
    const Duty duty = duties_[inputs];
    const bool late = duty.is_shifted();
    const Route own = own_route(true);
    Results due = waiting_;
    if (!late && duty.moves(round)) due = results<false>(own, tree, blank);
    put<false>(own_route(duty.moves(round)), address_in<Output, inputs>(round), due);
    if (late ? duty.moves(round + 1) : closed && round == 0 && own.column < width())
      waiting_ = results<false>(own, tree, blank);
  }

  // After that many rounds. For a closed strip, the tree must have the last verdict of each place in a group.
  template <class Tree, class Blank>
  BPLG_DEVICE void store_rest(int rounds, const Tree& tree, const Blank& blank) {
    put<false>(own_route(duties_[inputs].moves(rounds)), address_in<Output, inputs>(rounds), waiting_);
    if constexpr (closed) {
      const Route seam = seam_route<Output, inputs>();
      if (seam.taken && seam.column + lanes >= width()) waiting_ = results<true>(seam, tree, blank);
      put<true>(seam, address_of<Output, inputs>(seam), waiting_);
    }
  }

 private:
  using Each = IndicesTo<inputs>;
  static constexpr int wide = Shape::wide;
  static constexpr int lanes = Shape::lines / wide;       // the columns of a group
  static constexpr int abreast = Shape::threads / lanes;  // the rows that the block moves at once
  static constexpr bool closed = Shape::copy == TreeCopy::closed_strip;
  static constexpr int turns = (Shape::length + abreast - 1) / abreast;

  template <class Source>
  using Unit = Values<typename Source::Value, wide>;
  template <class Source>
  using Column = Values<Unit<Source>, turns>;
  template <class Source>
  static constexpr int unit_bytes = sizeof(Unit<Source>);
  template <class Source>
  static constexpr int row_bytes = sizeof(Unit<Source>) * lanes;

  // A closed strip may have six columns in registers, and these leave none for addresses.
  static constexpr bool crowded = closed && sizeof(Column<Output>) >= 14 * 4;

  // The columns in a sector. An array whose columns are not adjacent is copied without regard to sectors.
  template <class Source>
  static constexpr int in_sector =
      Source::known_next == Source::bytes ? tree_sector_bytes / unit_bytes<Source> : 1;

  BPLG_DEVICE int width() const { return static_cast<int>(group_.lines / wide); }

  // A thread copies rows row, row + abreast, … of a column; if `first_only`, one of them at most.
  struct Route {
    bool taken;
    int row, column;
    bool first_only;
  };
  static BPLG_DEVICE Route own_route(bool taken, unsigned thread = thread_index()) {
    return {taken, static_cast<int>(thread / lanes % abreast), static_cast<int>(thread % lanes), false};
  }

  // What a thread does with an array, in one register. From the lowest bit up: the rounds from −1 on in which
  // it moves its column; the route of the seam that it carries, if any; and whether it is ahead or late.
  struct Duty {
    static constexpr int column_bit = 13, row_bit = 20, first_only_bit = 29, shifted_bit = 30;
    static constexpr int no_column = (1 << (row_bit - column_bit)) - 1;
    static constexpr int last_row = (1 << (first_only_bit - row_bit)) - 1;
    static_assert(most_strip_groups + 2 < shifted_bit && most_closed_groups + 2 <= column_bit);
    static_assert(!closed || ((most_closed_groups + 1) * lanes <= no_column && abreast + lanes <= last_row));
    int bits;

    BPLG_DEVICE bool moves(int round) const { return (bits & 1 << (round + 1)) != 0; }
    BPLG_DEVICE bool is_shifted() const { return bits >= 1 << shifted_bit; }
    BPLG_DEVICE bool moves_shifted(int round) const {
      return (~bits & (1 << (round + 1) | 1 << shifted_bit)) == 0;
    }

    BPLG_DEVICE void carry(const Route& seam) {
      bits |= !seam.taken
                  ? no_column << column_bit
                  : seam.column << column_bit | seam.row << row_bit | int{seam.first_only} << first_only_bit;
    }
    BPLG_DEVICE bool meets_seam(int round) const {
      return (bits & (no_column & -lanes) << column_bit) == round * lanes << column_bit;
    }
    BPLG_DEVICE Route seam() const {
      const int all = kept(bits);  // or each part would have a register of its own
      return {true, all >> row_bit & last_row, all >> column_bit & no_column,
              (all >> first_only_bit & 1) != 0};
    }
  };

  // Of the thread's first row, in its own column of the first group.
  template <class Source, int K>
  BPLG_DEVICE char* own_address(unsigned thread = thread_index()) const {
    const Route own = own_route(true, thread);
    return group_.first[K] + own.row * Source::step(arrays_[K]) +
           own.column * wide * Source::next(arrays_[K]);
  }

  template <int K>
  BPLG_DEVICE int shift() const {
    return !duties_[K].is_shifted() ? 0 : K < inputs ? 1 : -1;
  }

  // Of what it moves in a round. With few accesses a round, working it out is cheaper than its registers.
  static constexpr bool keeps_addresses = unit_bytes<Output> <= 4 && !crowded;
  template <class Source, int K>
  BPLG_DEVICE char* address_in(int round) const {
    const Size group_bytes = Shape::lines * Source::next(arrays_[K]);
    if (keeps_addresses) return addresses_[K] + round * group_bytes;
    return kept_global(own_address<Source, K>(fresh_thread_index()) + (round + shift<K>()) * group_bytes);
  }

  template <class Source, int K>
  BPLG_DEVICE char* address_of(const Route& route) const {
    const Route own = own_route(true, fresh_thread_index());
    return address_in<Source, K>(-shift<K>()) + (route.row - own.row) * Source::step(arrays_[K]) +
           (route.column - own.column) * wide * Source::next(arrays_[K]);
  }

  // Of a column within its sector.
  template <class Source>
  static BPLG_DEVICE int position(const char* address) {
    return static_cast<int>(static_cast<unsigned>(sector_offset(address)) / unit_bytes<Source> %
                            in_sector<Source>);
  }

  // From row to row, in columns; or more than any strip has, if rows share no sector.
  template <class Source, int K>
  BPLG_DEVICE int pitch() const {
    const Size gap = Source::step(arrays_[K]) - width() * unit_bytes<Source>;
    const bool seams = closed && gap >= 0 && gap < tree_sector_bytes && gap % unit_bytes<Source> == 0;
    return seams ? static_cast<int>(static_cast<unsigned>(Source::step(arrays_[K])) / unit_bytes<Source>)
                 : 1 << 20;
  }

  // The sector in which the thread's rows start. If several rows start in it, it belongs to the first.
  template <class Source, int K>
  BPLG_DEVICE Route seam_route() const {
    const Route own = own_route(true, fresh_thread_index());
    const int at = position<Source>(address_in<Source, K>(0));
    const int before = (at - own.column) & (in_sector<Source> - 1);
    const int apart = pitch<Source, K>();
    const auto ahead = static_cast<unsigned>(at - before + in_sector<Source> * apart);
    const auto column = static_cast<int>(ahead % apart);
    const int row = own.row + static_cast<int>(ahead / apart) - in_sector<Source>;
    const bool first_only = before > apart;
    const bool taken = before > 0 && own.column < in_sector<Source> && column < width() &&
                       (!first_only || (own.row == 0 && row >= 0));
    return {taken, row < 0 ? row + abreast : row, column, first_only};
  }

  template <class Source, int K>
  BPLG_DEVICE void find_duty() {
    const Route own = own_route(true);
    const int at = position<Source>(own_address<Source, K>());
    const bool ahead = K < inputs && at > own.column;
    const bool late = K == inputs && own.column + in_sector<Source> - at > lanes;
    const int column = own.column + (ahead ? lanes : late ? -lanes : 0);  // in round 0
    const auto before = [&](int end) {
      return 1 << static_cast<unsigned>(end - column + 2 * lanes - 1) / lanes;
    };
    const int least = closed ? at : 0;
    const int end = bplg::min(width(), pitch<Source, K>() - (in_sector<Source> - 1 - at));
    duties_[K] = {before(bplg::max(end, least)) - before(least) +
                  (ahead || late ? 1 << Duty::shifted_bit : 0)};
    duties_[K].bits = kept(duties_[K].bits);
    if (keeps_addresses)
      addresses_[K] =
          kept_global(own_address<Source, K>() + (column - own.column) * Source::next(arrays_[K]));
  }

  template <class Source, int K>
  BPLG_DEVICE void begin() {
    if (!Source::staged) return;
    find_duty<Source, K>();
    if constexpr (closed) {
      const Route seam = seam_route<Source, K>();
      bplg::element<K>(carried_) = fetch<Source, K, true>(seam, address_of<Source, K>(seam));
      duties_[K].carry(seam);
      duties_[K].bits = kept(duties_[K].bits);
    } else {
      bplg::element<K>(carried_) = fetch<Source, K>(-1);
    }
  }

  template <int... K>
  BPLG_DEVICE void begin(Indices<K...> /*inputs*/) {
    (begin<Inputs, K>(), ...);
  }

  // Calls f(turn, address) for each row of the route that is in memory, if rows lie `step` bytes apart.
  template <class Source, bool Seams, class F>
  static BPLG_DEVICE void for_rows(const Route& route, char* address, Size step, const F& f) {
    if (!Source::staged || !route.taken) return;
    constexpr int end = Shape::length - Source::trail;
    constexpr int reach = Seams ? in_sector<Source> : 0;  // of a row past the thread's own
    BPLG_UNROLL
    for (int turn = 0; turn < turns; ++turn, address += abreast * step) {
      if (turn == 1 && route.first_only) return;
      const bool begun = turn * abreast >= Source::lead || route.row >= Source::lead - turn * abreast;
      if (begun && ((turn + 1) * abreast + reach <= end || route.row < end - turn * abreast))
        f(turn, address);
    }
  }

  template <class Source, int K>
  BPLG_DEVICE char* in_plane(const Route& route) const {
    const int place = route.row * lanes + static_cast<int>(static_cast<unsigned>(route.column) % lanes);
    return this->template plane<K>() + place * unit_bytes<Source>;
  }

  template <int... K>
  BPLG_DEVICE auto read_all(int item, Indices<K...> /*inputs*/) const {
    return one_or_tuple(item_of_run<Shape, Inputs>(this->template own_run<Inputs, K>(), row_bytes<Inputs>,
                                                   bplg::element<K>(constants_), item)...);
  }

  template <int... K>
  BPLG_DEVICE void fetch_early(int round, Indices<K...> /*inputs*/) {
    (fetch_if<Inputs, K>(Inputs::early, round), ...);
  }

  template <class Source, int K>
  BPLG_DEVICE void fetch_if(bool condition, int round) {
    if (condition) bplg::element<K>(fresh_) = fetch<Source, K>(round);
  }

  // Loads come before the stores that need them, so that many are in flight. But a closed strip cannot load
  // into the registers that carry its seams, and has others for only one input at a time.
  template <int... K>
  BPLG_DEVICE void load_all(int round, Indices<K...> /*inputs*/) {
    // Or the compiler would work out all that follows from them before the first round, and hold on to it.
    if (crowded) ((duties_[K].bits = kept(duties_[K].bits)), ...);
    (stage_carried<Inputs, K>(round), ...);
    (fetch_if<Inputs, K>(!Inputs::early && !closed, round), ...);
    ((fetch_if<Inputs, K>(!Inputs::early && closed, round),
      stage_or_carry<Inputs, K>(round, bplg::element<K>(fresh_))),
     ...);
  }

  template <class Source, int K>
  BPLG_DEVICE void stage_carried(int round) const {
    if (!Source::staged) return;
    const Duty duty = duties_[K];
    if (closed && duty.meets_seam(round)) stage<Source, K, true>(duty.seam(), bplg::element<K>(carried_));
    stage<Source, K, false>(own_route(duty.moves_shifted(round - 1)), bplg::element<K>(carried_));
  }

  template <class Source, int K>
  BPLG_DEVICE void stage_or_carry(int round, const Column<Source>& fresh) {
    if (!Source::staged) return;
    const Duty duty = duties_[K];
    if (!closed) bplg::element<K>(carried_) = fresh;
    if (!duty.is_shifted()) {
      stage<Source, K, false>(own_route(duty.moves(round)), fresh);
    } else if (closed) {
      kept(0);  // a branch, where the compiler would rather have every thread select
      bplg::element<K>(carried_) = fresh;
    }
  }

  template <class Source, int K>
  BPLG_DEVICE Column<Source> fetch(int round) const {
    return fetch<Source, K, false>(own_route(Source::staged && duties_[K].moves(round)),
                                   address_in<Source, K>(round));
  }

  template <class Source, int K, bool Seams>
  BPLG_DEVICE Column<Source> fetch(const Route& route, char* first) const {
    using U = Unit<Source>;
    if (closed && !route.taken) return anything<Column<Source>>();
    Column<Source> column;
    if (closed && !Seams) column = {};  // or a row that may be absent would keep its register all the time
    for_rows<Source, Seams>(route, first, Source::step(arrays_[K]), [&](int turn, const char* address) {
      column.item[turn] = wide > 1 || (Source::widens && aligned_) ? load<U, sizeof(U)>(address)
                                                                   : load<U, alignof(U)>(address);
    });
    return column;
  }

  template <class Source, int K, bool Seams>
  BPLG_DEVICE void stage(const Route& route, const Column<Source>& column) const {
    for_rows<Source, Seams>(route, in_plane<Source, K>(route), row_bytes<Source>, [&](int turn, char* place) {
      store<unit_bytes<Source>>(place, column.item[turn]);
    });
  }

  struct Results {
    Column<Output> column;
    int pending;  // a bit for each line of a word that must be left as it is
  };

  // Takes a route of the present group into registers.
  template <bool Seams, class Tree, class Blank>
  BPLG_DEVICE Results results(const Route& route, const Tree& tree, const Blank& blank) const {
    Results all{};
    const unsigned first = static_cast<unsigned>(route.column) % lanes * wide;
    char* const staged = in_plane<Output, inputs>(route);
    for_rows<Output, Seams>(route, staged, row_bytes<Output>, [&](int turn, const char* place) {
      all.column.item[turn] = load<Unit<Output>, unit_bytes<Output>>(place);
    });
    BPLG_UNROLL
    for (int part = 0; part < wide; ++part) {
      const Verdict verdict = tree.verdict_of(first + part);
      if (verdict.kept) continue;
      if (verdict.code == Verdict::pending) all.pending |= 1 << part;
      BPLG_UNROLL
      for (Unit<Output>& unit : all.column.item) unit.item[part] = blank(verdict.code);
    }
    return all;
  }

  template <bool Seams>
  BPLG_DEVICE void put(const Route& route, char* first, const Results& all) const {
    const Size step = Output::step(arrays_[inputs]);
    if (all.pending == 0) {
      return for_rows<Output, Seams>(route, first, step, [&](int turn, char* address) {
        if (wide > 1 || (Output::widens && aligned_))
          return store<unit_bytes<Output>>(address, all.column.item[turn]);
        store<alignof(Out)>(address, all.column.item[turn]);
      });
    }
    BPLG_UNROLL
    for (int part = 0; part < (wide > 1 ? wide : 0); ++part) {
      if ((all.pending & 1 << part) != 0) continue;
      for_rows<Output, Seams>(
          route, kept_global(first + part * Output::bytes), step,
          [&](int turn, char* address) { store<sizeof(Out)>(address, all.column.item[turn].item[part]); });
    }
  }

  const TreeArray* arrays_;
  const TreeGroup<inputs + 2>& group_;
  bool aligned_;
  Duty duties_[inputs + 1] = {};
  char* addresses_[inputs + 1] = {};  // for round 0
  Tuple<typename Inputs::Value...> constants_;
  Tuple<Column<Inputs>...> carried_, fresh_;
  Results waiting_ = {};
};

}  // namespace bplg::detail::gpu
