#include <bplg/cpu/exec/stage_sequence.hpp>
#include <bplg/cpu/exec/step_executor.hpp>
#include <bplg/cpu/exec/threads.hpp>
#include <bplg/network/node.hpp>

namespace bplg::detail::cpu {
namespace {

// Half of the smallest first-level cache in use: the weights need the rest.
constexpr Size cached_bytes = 16 << 10;

// Addresses this far apart share a set of the first-level cache.
constexpr Size cache_way_bytes = 4096;

// On adjacent tiles, a first or last stage takes about this many rows of one before it goes on to the next,
// so that it uses whole cache lines and pages while it has them. Rows a power of two apart share their sets
// of the first-level cache, so with twice as many, columns of 1024 doubles take half as long again.
constexpr Size rows_per_visit = 16;

Size nodes_per_visit(int radix) { return std::max<Size>(rows_per_visit / radix, 1); }

// The digits of `number` in these radices, lowest first, read highest first.
template <class Iterator>
Size reverse_digits(Size number, Iterator radix, Iterator end) {
  Size reversed = 0;
  for (; radix != end; number /= *radix++) reversed = reversed * *radix + number % *radix;
  return reversed;
}

// No prefetcher follows rows that lie pages apart. It takes about two visits of `rows` for them to arrive.
void prefetch_rows(Call& call, bool entering, Size rows) {
  call.ahead = 2 * rows * (entering ? call.from : call.to)->row;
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
  stage.op = Address::of_operator(step);
  stage.length = step.segment;
  stage.span = span;
  stage.groups = step.segment / (span * radix);
  stage.number = count_prime_factors(step.kind == Kind::merge ? span : stage.groups);
  return stage;
}

StageSequence::StageSequence(const Step& step, const Loops& loops, const Shape& shape)
    : shape_(shape),
      lanes_(loops.lanes),
      merges_(step.kind != Kind::split),
      interleaved_(step.interleaved),
      row_bytes_(loops.state_bytes) {
  const std::vector<int>& radices = shape.radices;
  factored_ = shape.roles.lanewise && factors_weights(step, loops, step.segment);
  if (shape.padded) padding_ = padding_for(radices, shape.rows, loops.state_bytes);
  tile_bytes_ = padding_(shape.rows) * loops.state_bytes;

  std::size_t next = 0;
  Size rows = 1;
  if (shape.roles.has_first) {
    first_ = plan_stage(step, loops, Role::first, next, rows);
    rows = first_.radix;
    if (!radices.empty()) ++next;
  }
  const bool has_last_loop = shape.roles.has_last && next < radices.size() &&
                             loops.stage(shape.roles.last(), radices.back()) != nullptr;
  for (; next + (has_last_loop ? 1 : 0) < radices.size(); rows *= radices[next++]) {
    PlannedStage& stage = middle_.emplace_back(plan_stage(step, loops, shape.roles.middle(), next, rows));
    stage.scratch_offset = middle_scratch_;
    if (factored_) middle_scratch_ += round_up(rows * stage.packs.entry_bytes(), alignment);
  }
  if (has_last_loop) {
    last_ = plan_stage(step, loops, shape.roles.last(), next, rows);
  } else if (shape.roles.has_last) {
    last_ = plan_stage(step, loops, Role::last, next, shape.rows);
  }
}

// Past the last radix, the stage only moves values.
StageSequence::PlannedStage StageSequence::plan_stage(const Step& step, const Loops& loops, Role role,
                                                      std::size_t position, Size rows) const {
  const std::vector<int>& radices = shape_.radices;
  PlannedStage stage;
  stage.radix = position < radices.size() ? radices[position] : 1;
  stage.loop = loops.stage(role, stage.radix);
  Stage& arguments = stage.arguments;
  arguments = stage_at(step, stage.radix > 1 ? rows * shape_.nodes : 1, stage.radix);
  arguments.rows = rows;
  arguments.blocks = shape_.rows / (rows * stage.radix);
  arguments.padding = padding_;
  if (stage.radix == 1) return stage;

  arguments.part_groups = interleaved_ ? 1 : arguments.blocks;
  arguments.block_groups = interleaved_ ? shape_.parts : 1;
  if (interleaved_) {
    stage.order.resize(arguments.blocks);
    const auto later = radices.begin() + static_cast<std::ptrdiff_t>(position) + 1;
    for (Size block = 0; block < arguments.blocks; ++block) {
      const Size group = reverse_digits(block, later, radices.end());
      if (role == Role::first) {
        stage.order[group] = static_cast<std::uint32_t>(padding_(block * stage.radix));
      } else {
        stage.order[block] = static_cast<std::uint32_t>(group);
      }
    }
    arguments.order = stage.order.data();
  }

  const StageWeights weights(step, arguments.span, stage.radix);
  if (shape_.roles.lanewise) {
    stage.packs = PackedWeights(step, loops, weights, pack_starts({0, shape_.nodes}, loops.lanes),
                                shape_.nodes, rows, factored_);
  } else {
    stage.scalars = scalar_weights(step, weights, {0, rows});
    stage.node_bytes = Size{weights.slots()} * step.weights.type.bytes;
  }
  return stage;
}

// Calls take(number, blocks) for these blocks of middle stage `top` and all that they are made of.
template <class Take>
void StageSequence::visit(int top, Range blocks, const Take& take) const {
  const PlannedStage& stage = middle_[top];
  const Size block_bytes = stage.arguments.rows * stage.radix * row_bytes_;
  const Size together = top == 0 ? blocks.size() : std::max<Size>(cached_bytes / block_bytes, 1);
  for (Size begin = blocks.begin; begin < blocks.end; begin += together) {
    const Size end = std::min(begin + together, blocks.end);
    if (!merges_) take(top, Range{begin, end});
    if (top > 0) visit(top - 1, {begin * stage.radix, end * stage.radix}, take);
    if (merges_) take(top, Range{begin, end});
  }
}

void StageSequence::run_on_threads(const Caller& caller, const Call& call, int threads) const {
  const auto take = [&](const PlannedStage& stage, Range blocks, Range nodes) {
    Call own = call;
    own.stage = &stage.arguments;
    own.weights = Address::of(stage.scalars.data()) + nodes.begin * stage.node_bytes;
    own.blocks = blocks;
    own.nodes = nodes;
    caller(stage.loop, own);
  };
  const auto take_whole = [&](int number, Range blocks) {
    take(middle_[number], blocks, {0, middle_[number].arguments.rows});
  };

  // Threads take whole blocks up to the last stage that has plenty, and share the nodes of those above it.
  const auto stages = static_cast<int>(middle_.size());
  int low = 0;
  while (low < stages && middle_[low].arguments.blocks >= Size{4} * threads) ++low;
  const auto take_phase = [&](int phase) {
    const PlannedStage& stage = phase < 0 ? first_ : middle_[phase];
    if (stage.loop == nullptr || (phase >= 0 && phase + 1 < low)) return;
    parallel_for(threads, phase < low ? stage.arguments.blocks : stage.arguments.rows,
                 [&](Size begin, Size end, int) {
                   if (phase < 0) return take(stage, {begin, end}, {0, 1});
                   if (phase < low) return visit(phase, {begin, end}, take_whole);
                   take(stage, {0, stage.arguments.blocks}, {begin, end});
                 });
  };
  for (int i = 0; i <= stages; ++i) take_phase(merges_ ? i - 1 : stages - 1 - i);
}

void StageSequence::run(const Caller& caller, const Call& call, Size first_tile, Address scratch) const {
  if (merges_) {
    run_first(caller, call);
    run_middle(caller, call, first_tile, scratch);
    run_last(caller, call, first_tile, scratch);
  } else {
    run_last(caller, call, first_tile, scratch);
    run_middle(caller, call, first_tile, scratch);
    run_first(caller, call);
  }
}

void StageSequence::run_first(const Caller& caller, Call call) const {
  const PlannedStage& stage = first_;
  if (stage.loop == nullptr) return;
  const Size blocks = stage.arguments.blocks;
  const Size together = shape_.adjacent_tiles && call.tiles > 1 ? nodes_per_visit(stage.radix) : blocks;
  if (together < blocks) prefetch_rows(call, merges_, interleaved_ ? together : together * stage.radix);
  call.stage = &stage.arguments;
  call.weights = Address::of(stage.scalars.data());
  for (Size begin = 0; begin < blocks; begin += together) {
    call.blocks = {begin, std::min(begin + together, blocks)};
    caller(stage.loop, call);
  }
}

void StageSequence::run_middle(const Caller& caller, const Call& all, Size first_tile,
                               Address scratch) const {
  if (middle_.empty()) return;
  const bool at_once = !shape_.roles.lanewise && all.tiles * tile_bytes_ <= cached_bytes;
  for (Size t = 0; t < (at_once ? 1 : all.tiles); ++t) {
    Call call = at_once ? all : all.only(t, lanes_);
    Address weights[64];  // a stage at least halves the length
    for (std::size_t i = 0; i < middle_.size(); ++i) {
      const PlannedStage& stage = middle_[i];
      call.weights = Address::of(stage.scalars.data());
      if (shape_.roles.lanewise) {
        stage.packs.provide(caller, call, {first_tile + t, first_tile + t + 1}, {0, stage.arguments.rows},
                            scratch + stage.scratch_offset);
      }
      weights[i] = call.weights;
    }
    visit(static_cast<int>(middle_.size()) - 1, {0, middle_.back().arguments.blocks},
          [&](int number, Range blocks) {
            const PlannedStage& stage = middle_[number];
            call.stage = &stage.arguments;
            call.weights = weights[number];
            call.blocks = blocks;
            call.nodes = {0, stage.arguments.rows};
            caller(stage.loop, call);
          });
  }
}

void StageSequence::run_last(const Caller& caller, Call call, Size first_tile, Address scratch) const {
  const PlannedStage& stage = last_;
  if (stage.loop == nullptr) return;
  const Size nodes = stage.arguments.rows;
  const Size together =
      factored_ || (shape_.adjacent_tiles && call.tiles > 1) ? nodes_per_visit(stage.radix) : nodes;
  if (together < nodes && shape_.adjacent_tiles) prefetch_rows(call, !merges_, together);
  call.stage = &stage.arguments;
  call.blocks = {0, stage.arguments.blocks};
  for (Size begin = 0; begin < nodes; begin += together) {
    call.nodes = {begin, std::min(begin + together, nodes)};
    if (shape_.roles.lanewise) {
      stage.packs.provide(caller, call, {first_tile, first_tile + call.tiles}, call.nodes, scratch);
    } else {
      call.weights = Address::of(stage.scalars.data()) + begin * stage.node_bytes;
    }
    caller(stage.loop, call);
  }
}

std::string StageSequence::remark() const {
  const bool copies = last_.loop != nullptr && last_.radix == 1;
  const char* const copy = merges_ ? "a separate store loop" : "a separate load loop";
  return listed(factored_ ? "factored weights" : "", copies ? copy : "");
}

Size StageSequence::place_of(Size j) const {
  return padding_(interleaved_ ? reverse_digits(j, shape_.radices.rbegin(), shape_.radices.rend()) : j);
}

Size StageSequence::scratch_bytes(Size tiles) const {
  if (!factored_) return 0;
  return std::max(middle_scratch_, tiles * nodes_per_visit(last_.radix) * last_.packs.entry_bytes());
}

Size StageSequence::table_bytes() const {
  const auto bytes_of = [](const PlannedStage& stage) {
    return static_cast<Size>(stage.order.size() * sizeof(std::uint32_t)) + stage.scalars.size() +
           stage.packs.table_bytes();
  };
  Size bytes = bytes_of(first_) + bytes_of(last_);
  for (const PlannedStage& stage : middle_) bytes += bytes_of(stage);
  return bytes;
}

}  // namespace bplg::detail::cpu
