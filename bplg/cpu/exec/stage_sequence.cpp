#include <bplg/cpu/exec/stage_sequence.hpp>
#include <bplg/cpu/exec/threads.hpp>
#include <bplg/network/node.hpp>

namespace bplg::detail::cpu {
namespace {

// Half of the smallest first-level cache in use: the weights need the rest.
constexpr Size cached_bytes = 16 << 10;

// Addresses this far apart share a set of the first-level cache.
constexpr Size cache_way_bytes = 4096;

// An end of neighbouring tiles takes about this many rows of one before it goes on to the next, so that it
// uses whole cache lines and pages while it has them.
constexpr Size abreast_rows = 32;

// The digits of `number` in these radices, lowest first, read highest first.
template <class Iterator>
Size reverse_digits(Size number, Iterator radix, Iterator end) {
  Size reversed = 0;
  for (; radix != end; number /= *radix++) reversed = reversed * *radix + number % *radix;
  return reversed;
}

// No prefetcher follows rows that lie pages apart.
void prefetch_rows(Call& call, bool entering, Size rows) {
  call.ahead = rows * (entering ? call.from : call.to)->row;
}

Padding padding_for(const std::vector<int>& radices, Size rows, Size row_bytes) {
  Size span = 1;
  for (const int radix : radices) {
    span *= radix;
    if ((span & (span - 1)) != 0 || span >= rows) break;
    // The gap is long enough that a node's stores are not mistaken for the next nodes' loads, and odd, so
    // that longer spans also spread over the sets.
    if (span * row_bytes >= cache_way_bytes && span >= 16) return {__builtin_ctzll(span), 5};
  }
  return {};
}

}  // namespace

Stage stage_at(const Step& step, Size span, int radix) {
  Stage stage;
  stage.op = step.object.data();
  stage.length = step.segment;
  stage.span = span;
  stage.groups = step.segment / (span * radix);
  stage.number = count_prime_factors(step.kind == Kind::merge ? span : stage.groups);
  return stage;
}

Ladder::Ladder(const Step& step, const Loops& loops, const Shape& shape)
    : shape_(shape),
      lanes_(loops.lanes),
      merges_(step.kind != Kind::split),
      interleaved_(step.interleaved),
      row_bytes_(loops.state_bytes) {
  const std::vector<int>& radices = shape.radices;
  factored_ = shape.roles.skewed && cpu::factors_weights(step, loops, step.segment);
  if (shape.padded) padding_ = padding_for(radices, shape.rows, loops.state_bytes);
  tile_bytes_ = padding_(shape.rows) * loops.state_bytes;

  std::size_t next = 0;
  Size rows = 1;
  if (shape.roles.short_end) {
    short_end_ = make_rung(step, loops, Role::short_end, next, rows);
    rows = short_end_.radix;
    if (!radices.empty()) ++next;
  }
  const bool last_is_end = shape.roles.long_end && next < radices.size() &&
                           loops.stage(shape.roles.last(), radices.back()) != nullptr;
  for (; next + (last_is_end ? 1 : 0) < radices.size(); rows *= radices[next++]) {
    Rung& rung = middle_.emplace_back(make_rung(step, loops, shape.roles.middle(), next, rows));
    rung.scratch_offset = middle_scratch_;
    if (factored_) middle_scratch_ += round_up(rows * rung.packs.entry_bytes(), alignment);
  }
  if (last_is_end) {
    long_end_ = make_rung(step, loops, shape.roles.last(), next, rows);
  } else if (shape.roles.long_end) {
    long_end_ = make_rung(step, loops, Role::long_end, next, shape.rows);
  }
}

// Past the last radix, the rung only moves values.
Ladder::Rung Ladder::make_rung(const Step& step, const Loops& loops, Role role, std::size_t position,
                               Size rows) const {
  const std::vector<int>& radices = shape_.radices;
  Rung rung;
  rung.radix = position < radices.size() ? radices[position] : 1;
  rung.loop = loops.stage(role, rung.radix);
  Stage& stage = rung.stage;
  stage = stage_at(step, rung.radix > 1 ? rows * shape_.nodes : 1, rung.radix);
  stage.rows = rows;
  stage.blocks = shape_.rows / (rows * rung.radix);
  stage.padding = padding_;
  if (rung.radix == 1) return rung;

  stage.part_groups = interleaved_ ? 1 : stage.blocks;
  stage.block_groups = interleaved_ ? shape_.parts : 1;
  if (interleaved_) {
    rung.order.resize(stage.blocks);
    const auto later = radices.begin() + static_cast<std::ptrdiff_t>(position) + 1;
    for (Size block = 0; block < stage.blocks; ++block) {
      const Size group = reverse_digits(block, later, radices.end());
      if (role == Role::short_end) {
        rung.order[group] = static_cast<std::uint32_t>(padding_(block * rung.radix));
      } else {
        rung.order[block] = static_cast<std::uint32_t>(group);
      }
    }
    stage.order = rung.order.data();
  }

  const StageWeights weights(step, stage.span, rung.radix);
  if (shape_.roles.skewed) {
    rung.packs = PackedWeights(step, loops, weights, pack_starts({0, shape_.nodes}, loops.lanes),
                               shape_.nodes, rows, factored_);
  } else {
    rung.scalars = scalar_weights(step, weights, {0, rows});
    rung.node_bytes = Size{weights.slots()} * step.weights.type.bytes;
  }
  return rung;
}

// Calls take(rung, blocks) for these blocks of middle rung `top` and all that they are made of.
template <class Take>
void Ladder::visit(int top, Range blocks, const Take& take) const {
  const Rung& rung = middle_[top];
  const Size block_bytes = rung.stage.rows * rung.radix * row_bytes_;
  const Size together = top == 0 ? blocks.size() : std::max<Size>(cached_bytes / block_bytes, 1);
  for (Size begin = blocks.begin; begin < blocks.end; begin += together) {
    const Size end = std::min(begin + together, blocks.end);
    if (!merges_) take(top, Range{begin, end});
    if (top > 0) visit(top - 1, {begin * rung.radix, end * rung.radix}, take);
    if (merges_) take(top, Range{begin, end});
  }
}

void Ladder::share(const Caller& caller, const Call& call, int threads) const {
  const auto take = [&](const Rung& rung, Range blocks, Range nodes) {
    Call own = call;
    own.stage = &rung.stage;
    own.weights = Address::of(rung.scalars.data()) + nodes.begin * rung.node_bytes;
    own.blocks = blocks;
    own.nodes = nodes;
    caller(rung.loop, own);
  };
  const auto take_whole = [&](int rung, Range blocks) {
    take(middle_[rung], blocks, {0, middle_[rung].stage.rows});
  };

  // Threads take whole blocks up to the last rung that has plenty, and share the nodes of those above it.
  const auto rungs = static_cast<int>(middle_.size());
  int low = 0;
  while (low < rungs && middle_[low].stage.blocks >= Size{4} * threads) ++low;
  const auto take_phase = [&](int phase) {
    const Rung& rung = phase < 0 ? short_end_ : middle_[phase];
    if (phase >= 0 && phase + 1 < low) return;
    parallel_for(threads, phase < low ? rung.stage.blocks : rung.stage.rows, [&](Size begin, Size end, int) {
      if (phase < 0) return take(rung, {begin, end}, {0, 1});
      if (phase < low) return visit(phase, {begin, end}, take_whole);
      take(rung, {0, rung.stage.blocks}, {begin, end});
    });
  };
  for (int i = 0; i <= rungs; ++i) take_phase(merges_ ? i - 1 : rungs - 1 - i);
}

void Ladder::run(const Caller& caller, const Call& call, Size first_tile, Address scratch) const {
  if (merges_) {
    run_short_end(caller, call);
    run_middle(caller, call, first_tile, scratch);
    run_long_end(caller, call, first_tile, scratch);
  } else {
    run_long_end(caller, call, first_tile, scratch);
    run_middle(caller, call, first_tile, scratch);
    run_short_end(caller, call);
  }
}

void Ladder::run_short_end(const Caller& caller, Call call) const {
  const Rung& rung = short_end_;
  if (rung.loop == nullptr) return;
  const Size blocks = rung.stage.blocks;
  const Size together = shape_.abreast && call.tiles > 1 ? abreast_rows / rung.radix : blocks;
  if (together < blocks) prefetch_rows(call, merges_, interleaved_ ? together : together * rung.radix);
  call.stage = &rung.stage;
  call.weights = Address::of(rung.scalars.data());
  for (Size begin = 0; begin < blocks; begin += together) {
    call.blocks = {begin, std::min(begin + together, blocks)};
    caller(rung.loop, call);
  }
}

void Ladder::run_middle(const Caller& caller, const Call& all, Size first_tile, Address scratch) const {
  if (middle_.empty()) return;
  const bool at_once = !shape_.roles.skewed && all.tiles * tile_bytes_ <= cached_bytes;
  for (Size t = 0; t < (at_once ? 1 : all.tiles); ++t) {
    Call call = at_once ? all : all.only(t, lanes_);
    Address weights[64];  // a stage at least halves the length
    for (std::size_t i = 0; i < middle_.size(); ++i) {
      const Rung& rung = middle_[i];
      call.weights = Address::of(rung.scalars.data());
      if (shape_.roles.skewed) {
        rung.packs.provide(caller, call, {first_tile + t, first_tile + t + 1}, {0, rung.stage.rows},
                           scratch + rung.scratch_offset);
      }
      weights[i] = call.weights;
    }
    visit(static_cast<int>(middle_.size()) - 1, {0, middle_.back().stage.blocks},
          [&](int number, Range blocks) {
            const Rung& rung = middle_[number];
            call.stage = &rung.stage;
            call.weights = weights[number];
            call.blocks = blocks;
            call.nodes = {0, rung.stage.rows};
            caller(rung.loop, call);
          });
  }
}

void Ladder::run_long_end(const Caller& caller, Call call, Size first_tile, Address scratch) const {
  const Rung& rung = long_end_;
  if (rung.loop == nullptr) return;
  const Size nodes = rung.stage.rows;
  const Size together = factored_ || (shape_.abreast && call.tiles > 1) ? abreast_rows / rung.radix : nodes;
  if (together < nodes && shape_.abreast) prefetch_rows(call, !merges_, together);
  call.stage = &rung.stage;
  call.blocks = {0, rung.stage.blocks};
  for (Size begin = 0; begin < nodes; begin += together) {
    call.nodes = {begin, std::min(begin + together, nodes)};
    if (shape_.roles.skewed) {
      rung.packs.provide(caller, call, {first_tile, first_tile + call.tiles}, call.nodes, scratch);
    } else {
      call.weights = Address::of(rung.scalars.data()) + begin * rung.node_bytes;
    }
    caller(rung.loop, call);
  }
}

Size Ladder::place_of(Size j) const {
  return padding_(interleaved_ ? reverse_digits(j, shape_.radices.rbegin(), shape_.radices.rend()) : j);
}

Size Ladder::scratch_bytes(Size tiles) const {
  if (!factored_) return 0;
  return std::max(middle_scratch_, tiles * (abreast_rows / long_end_.radix) * long_end_.packs.entry_bytes());
}

Size Ladder::table_bytes() const {
  const auto bytes_of = [](const Rung& rung) {
    return static_cast<Size>(rung.order.size() * sizeof(std::uint32_t)) + rung.scalars.size() +
           rung.packs.table_bytes();
  };
  Size bytes = bytes_of(short_end_) + bytes_of(long_end_);
  for (const Rung& rung : middle_) bytes += bytes_of(rung);
  return bytes;
}

}  // namespace bplg::detail::cpu
