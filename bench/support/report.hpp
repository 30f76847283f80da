// The results of a run, as JSON. A case that was not timed shows no time; bench/tables.py makes the tables.
#pragma once

#include <optional>

#include "bench/support/harness.hpp"

namespace bplg::bench {

struct Result {
  Name name;
  std::string failure;
  std::optional<double> error;  // none if it was not checked
  Size bytes = 0;
  Timing timing;
  std::optional<Model> model;
};

struct Report {
  std::string machine;
  std::vector<Result> results;
  std::vector<Name> unfinished;  // in their order, so the first is the one in progress
};

std::string full_name(const Name& name);

// "12.3 µs", or what became of a case that has no time.
std::string summary(const Result& result);

void write_json(const std::string& path, const Report& report);

}  // namespace bplg::bench
