// The built-in functions as workloads for the tuner, on random data and checked against their references.
#pragma once

#include <bplg/plan/context.hpp>
#include <bplg/plan/devices.hpp>
#include <bplg/tune.hpp>

#include <list>

#include "cli/host_array.hpp"

namespace bplg::cli {

struct Problem {
  std::string function;  // one of function_names()
  ElementType type;      // of a transform it gives only the precision
  Dims shape;            // of the real side, for rfft and irfft
  std::vector<int> axes;
  int kind = 2;     // of a cosine or sine transform
  int threads = 0;  // in place of the tuner's
};

// It owns the arrays, which workloads share, so that a hundred need no more memory than the largest.
class Workloads {
 public:
  explicit Workloads(Device device);

  Workload make(const Problem& problem);

 private:
  enum class Role { output, input, lower, diagonal, upper, status };

  struct Block {
    Role role;
    HostArray host;
    std::shared_ptr<std::byte> device;  // null where plans run on host memory
  };

  // The same values in both places.
  struct Array {
    OutputView on_host, on_device;
  };

  Array array(Role role, ElementType type, const Dims& shape);
  Workload solve(const Problem& problem);
  Workload line_function(const Problem& problem);

  Device device_;
  std::shared_ptr<const detail::Backend> backend_;
  detail::PlanningContext dry_run_;
  std::list<Block> blocks_;
};

}  // namespace bplg::cli
