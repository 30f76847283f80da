// The part of bplg::butterfly that knows no C++ types: shapes, lengths, sweeps and the cache of plans.
#pragma once

#include <bplg/network/wiring.hpp>
#include <bplg/plan/plan_cache.hpp>

#include <functional>

namespace bplg::detail {

struct Arrays {
  std::vector<InputView> inputs, beside;
  std::vector<OutputView> outputs;
  std::vector<InputView> tables = {};  // those that are views

  // In the order in which a plan takes them.
  std::vector<InputView> all_read() const;
  std::vector<const InputView*> all() const;
};

// A chain in the making.
struct Line {
  Chain chain;
  Size length = 0;                   // after the steps so far, without their padding
  Size needed = 0;                   // how many elements of the input are read
  std::vector<Size> beside_lengths;  // of the line where each array that rides along joins it
  bool reversed = false;             // the arrays are taken from their last elements

  void add(Step step) {
    for (std::size_t i = 0; i < step.beside_types.size(); ++i) {
      step.beside.push_back(static_cast<int>(beside_lengths.size()));
      beside_lengths.push_back(length);
    }
    length = step.output_length;
    chain.steps.push_back(std::move(step));
  }
};

// The least length from `length` up that the step's radices make.
Size next_network_length(const Step& step, Size length);

// Refuses a length that the step's radices do not make.
void check_network_length(const Step& step, Size length);

// Gives a Route's step its lengths and offsets, once they are known to be sound.
void wire(Step& step, std::vector<PortAt> from, std::vector<PortAt> to, const Wiring& wiring);

// `build` adds the steps to a line. They may go along several axes if they give the types that they take.
Plan plan_lines(const Arrays& arrays, const Options& options, bool keeps_types,
                const std::function<void(Line&)>& build);

// `describe` adds all that the steps depend on to a key, or returns false if no key can hold that.
void run_lines(const Arrays& arrays, const Options& options, const std::function<bool(PlanKey&)>& describe,
               const std::function<Plan()>& make);

}  // namespace bplg::detail
