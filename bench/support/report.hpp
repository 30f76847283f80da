// The results of a run, as JSON and as a Markdown table. A case that was not timed shows no time.
#pragma once

#include "bench/support/harness.hpp"

namespace bplg::bench {

struct Result {
  Name name;
  bool ran = false;
  std::string failure;
  double error = 0;
  Size bytes = 0;
  std::vector<double> samples;  // seconds; the median is reported, since a disturbance only adds time
};

struct Report {
  std::string machine;
  std::vector<Result> results;
};

std::string full_name(const Name& name);

// "fftw 12.3 µs", or why it has no time.
std::string summary(const Result& result);

void write_json(const std::string& path, const Report& report);
void write_markdown(const std::string& path, const Report& report);

}  // namespace bplg::bench
