// The built-in functions as workloads for the tuner, on random data and checked against their references.
#pragma once

#include <bplg/plan/context.hpp>
#include <bplg/plan/devices.hpp>

#include <list>

#include "cli/functions.hpp"
#include "cli/host_array.hpp"

namespace bplg::cli {

struct Problem {
  const Function* function;
  ElementType type;     // of the input
  Dims shape;           // of the input; for irfft, of the output
  Settings settings;    // with the axes
  std::string options;  // those settings in words, for its name
  int threads = 0;      // in place of the tuner's
};

// It owns the arrays, which workloads share, so that a hundred of a type need no more memory than the
// largest.
class Workloads {
 public:
  explicit Workloads(Device device);

  Workload make(const Problem& problem);

 private:
  struct Block {
    int position;  // among a call's arrays, which must not overlap
    Values values;
    HostArray host;
    std::shared_ptr<std::byte> device;  // null where plans run on host memory
  };

  // The same values in both places.
  struct Array {
    OutputView on_host, on_device;
  };

  Array array(int position, Values values, const InputView& layout);

  Device device_;
  std::shared_ptr<const detail::Backend> backend_;
  detail::PlanningContext dry_run_;
  std::list<Block> blocks_;
};

}  // namespace bplg::cli
