// For tests that read the report of a launch.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

#include "checks/harness.hpp"

namespace sim::test {

class Reported : public Simulator {
 protected:
  template <class... Arguments>
  nlohmann::json report_of(CUfunction kernel, Shape shape, Arguments... arguments) {
    const std::string path = testing::TempDir() + "bplg-report-" + std::to_string(getpid());
    setenv("BPLG_SIM_REPORT", path.c_str(), 1);
    ok(launch(kernel, shape, arguments...));
    unsetenv("BPLG_SIM_REPORT");
    ok(cuCtxSynchronize());
    nlohmann::json line = nlohmann::json::parse(std::ifstream(path));
    std::remove(path.c_str());
    return line;
  }
};

}  // namespace sim::test
