#include <bplg/cpu/exec/lines.hpp>
#include <bplg/cpu/exec/threads.hpp>
#include <bplg/cpu/exec/weights.hpp>
#include <bplg/cpu/kernels/matrix_loops.hpp>
#include <bplg/cpu/plan/matrix.hpp>

#include <cstring>
#include <utility>

namespace bplg::detail::cpu {
namespace {

// Threads take whole blocks. Any number that a loop takes together divides this, so a line always meets the
// same instructions.
constexpr Size block_lines = 48;

// The errors of a running sum of n equal terms add up, to about n / 4 roundings, where a butterfly's grow as
// log n. The transforms promise 16.
constexpr Size most_inputs = 34;

// The one stage of three points subtracts before it multiplies, so lines of integers that differ by a
// constant get equal bins. SciPy's tests count on the exact zeros that follow along a second axis.
constexpr Size keeps_stages = 3;

// The real parts of a line.
Size parts_of(const Operand& operand, int axis) {
  return operand.shape[axis] * size_of(operand.type) / facts(operand.type).alignment;
}

// How a line's output is cut into packs.
struct Packing {
  Isa isa;
  int pack_bytes = 0;
  Size line_bytes;

  Packing(const Sweep& sweep, Isa widest)
      : isa(widest == Isa::avx512_emulated ? Isa::avx2 : widest),
        line_bytes(sweep.outputs.front().shape[sweep.chain.axis] * size_of(sweep.outputs.front().type)) {
    if (isa == Isa::avx512 && line_bytes < register_bytes(isa)) isa = Isa::avx2;
    pack_bytes = line_bytes < register_bytes(isa) ? 16 : register_bytes(isa);
  }

  Size packs() const { return divide_up(line_bytes, pack_bytes); }
  Size offset(Size pack) const { return std::min(pack * pack_bytes, line_bytes - pack_bytes); }
};

template <class T, Isa Set, int PackBytes, int... I>
ProductLoop loop_of(Size packs, Indices<I...> /*each number of packs*/) {
  constexpr ProductLoop all[] = {Target<Set>::template run<ProductOf<T, PackBytes, I + 1>>...};
  return all[packs - 1];
}

template <class T>
ProductLoop loop_for(const Packing& packing) {
  constexpr IndicesTo<most_matrix_packs> any;
  const Size packs = packing.packs();
  if constexpr (builds_avx512) {
    if (packing.pack_bytes == 64) return loop_of<T, Isa::avx512, 64>(packs, any);
  }
  if constexpr (has_wide_sets) {
    if (packing.pack_bytes == 32) return loop_of<T, Isa::avx2, 32>(packs, any);
    if (packing.isa == Isa::avx2) return loop_of<T, Isa::avx2, 16>(packs, IndicesTo<2>{});
  }
  return loop_of<T, Isa::baseline, 16>(packs, any);
}

bool can_multiply(const Sweep& sweep) {
  const Chain& chain = sweep.chain;
  const auto has_policy = [](const Step& step) {
    const Policy& policy = step.policy.policy;
    return !policy.radices.empty() || !policy.passes.empty() || policy.lanes != Policy::Lanes::automatic ||
           policy.weights != Policy::Weights::automatic;
  };
  if (!chain.linear || std::any_of(chain.steps.begin(), chain.steps.end(), has_policy)) return false;
  const Operand& output = sweep.outputs.front();
  if (holds_halves(sweep.inputs.front().type) || holds_halves(output.type)) return false;
  const Size line_bytes = output.shape[chain.axis] * size_of(output.type);
  const Size inputs = parts_of(sweep.inputs.front(), chain.axis);
  return output.strides[chain.axis] == size_of(output.type) && line_bytes >= 16 && inputs > 0 &&
         inputs <= most_inputs && inputs != keeps_stages;
}

// Costs are in multiply-adds of a pack, as measured on Zen 3 and 5. A lone step is never the slower by much.
bool pays(const Sweep& sweep, const Packing& packing, Size lines) {
  constexpr double step_call = 100, step_pack = 10;
  const std::vector<Step>& steps = sweep.chain.steps;
  if (steps.size() == 1 || packing.packs() > most_matrix_packs) return false;

  // Steps on short lines spend most of their time moving data, and gain little from AVX-512.
  const int pack_bytes = std::min(register_bytes(packing.isa), 32);
  double by_steps = 0;
  for (const Step& step : steps) {
    const Size bytes = std::max(step.input_length * step.input.bytes, step.output_length * step.output.bytes);
    by_steps += step_call / static_cast<double>(lines) + step_pack * static_cast<double>(bytes) / pack_bytes;
  }
  return static_cast<double>(parts_of(sweep.inputs.front(), sweep.chain.axis) * packing.packs()) <= by_steps;
}

// Line j is what the chain makes of a line whose part j is 1.
template <class T>
std::vector<T> responses(Sweep sweep, Isa isa, LowerSteps lower_steps) {
  const int axis = std::exchange(sweep.chain.axis, 1);
  const Size count = parts_of(sweep.inputs.front(), axis);
  std::vector<T> units(count * count);
  for (Size j = 0; j < count; ++j) units[j * count + j] = 1;
  std::vector<T> results(count * parts_of(sweep.outputs.front(), axis));

  const auto lay_out = [&](Operand& operand, int slot) {
    const Size length = operand.shape[axis];
    const Size bytes = size_of(operand.type);
    operand = {slot, 0, operand.type, {count, length}, {length * bytes, bytes}};
  };
  lay_out(sweep.inputs.front(), 1);
  lay_out(sweep.outputs.front(), 2);
  sweep.scratch_offset = 0;
  // A dry run may be for a set that the processor lacks.
  const auto task = lower_steps(sweep, is_supported(isa) ? isa : Isa::baseline);
  AlignedBytes workspace(static_cast<Size>(task->workspace_bytes()));
  std::byte* const slots[] = {workspace.data(), reinterpret_cast<std::byte*>(units.data()),
                              reinterpret_cast<std::byte*>(results.data())};
  task->run(slots, Run{nullptr, {}, 1});
  return results;
}

class MatrixTask final : public Task {
 public:
  template <class T>
  MatrixTask(const Sweep& sweep, const Packing& packing, Lines lines, const std::vector<T>& responses)
      : from_(sweep.inputs.front()),
        to_(sweep.outputs.front()),
        lines_(std::move(lines)),
        loop_(loop_for<T>(packing)),
        data_bytes_(lines_.count() * packing.line_bytes) {
    const int axis = sweep.chain.axis;
    const Size count = parts_of(from_, axis);
    const Size width = parts_of(to_, axis);
    const Size in_element = count / from_.shape[axis];
    rows_ = AlignedBytes(count * packing.packs() * packing.pack_bytes);
    std::byte* pack = rows_.data();
    for (Size j = 0; j < count; ++j) {
      const T* const row = &responses[j * width];
      // A part that the chain ignores may hold anything, even NaN.
      if (std::all_of(row, row + width, [](T entry) { return entry == 0; })) continue;
      inputs_.push_back(j / in_element * from_.strides[axis] + j % in_element * Size{sizeof(T)});
      for (Size p = 0; p < packing.packs(); ++p, pack += packing.pack_bytes)
        std::memcpy(pack, row + packing.offset(p) / sizeof(T), packing.pack_bytes);
    }
    const std::vector<Size>& strides = lines_.inner().strides;
    product_ = {
        rows_.data(), inputs_.data(), static_cast<Size>(inputs_.size()), packing.offset(packing.packs() - 1),
        strides[0],   strides[1]};

    for (const Step& step : sweep.chain.steps) {
      info_.steps += (info_.steps.empty() ? "" : ", ") + step.name;
      if (step.is_butterfly()) set_source(info_, step.policy);
    }
    info_.vector_bytes = register_bytes(packing.isa);
    info_.schedule = text(name_of(packing.isa), ", ", packing.pack_bytes / sizeof(T),
                          " lanes along a line; a matrix of ", inputs_.size(), " × ", width);
  }

  void run(std::byte* const* slots, const Run& run) const override {
    const std::byte* const from = slots[from_.slot] + from_.offset;
    std::byte* const to = slots[to_.slot] + to_.offset;
    if (lines_.runs() == 1 && run.threads == 1) return loop_(&product_, from, to, lines_.inner().count);
    run_blocks(from, to, useful_threads(run.threads, data_bytes_));
  }

  std::vector<PassInfo> passes() const override { return {info_}; }
  std::size_t workspace_bytes() const override { return 0; }
  std::size_t table_bytes() const override { return rows_.size(); }

 private:
  [[gnu::noinline]] void run_blocks(const std::byte* from, std::byte* to, int threads) const {
    const Size count = lines_.inner().count;
    const Size in_run = divide_up(count, block_lines);
    parallel_for(threads, in_run * lines_.runs(), [&](Size block, Size end, int /*share*/) {
      while (block < end) {
        const Size blocks = std::min(end - block, in_run - block % in_run);
        const Size line = block % in_run * block_lines;
        std::uintptr_t offsets[2] = {};
        lines_.seek(block / in_run, offsets);
        lines_.inner().move(line, offsets);
        loop_(&product_, from + static_cast<Size>(offsets[0]), to + static_cast<Size>(offsets[1]),
              std::min(blocks * block_lines, count - line));
        block += blocks;
      }
    });
  }

  const Operand from_, to_;
  const Lines lines_;
  const ProductLoop loop_;
  const Size data_bytes_;
  AlignedBytes rows_;
  std::vector<Size> inputs_;
  Product product_{};
  PassInfo info_;
};

}  // namespace

std::unique_ptr<const Task> lower_to_matrix(const Sweep& sweep, Isa isa, LowerSteps lower_steps) {
  if (!can_multiply(sweep)) return nullptr;
  const Packing packing(sweep, isa);
  const Lines lines(sweep, register_bytes(isa) / 4);
  if (!pays(sweep, packing, lines.count())) return nullptr;
  if (facts(sweep.outputs.front().type).alignment == sizeof(double))
    return std::make_unique<MatrixTask>(sweep, packing, lines, responses<double>(sweep, isa, lower_steps));
  return std::make_unique<MatrixTask>(sweep, packing, lines, responses<float>(sweep, isa, lower_steps));
}

}  // namespace bplg::detail::cpu
