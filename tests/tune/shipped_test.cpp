// The files of configs/: every entry suits its chip, and none can make a call fail.
#include <bplg/algorithms/dct.hpp>
#include <bplg/algorithms/fft.hpp>
#include <bplg/algorithms/reference/tridiagonal.hpp>
#include <bplg/cpu/simd/isa.hpp>
#include <bplg/runtime/config/config_file.hpp>

#include "tests/support/dry_run.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/process.hpp"
#include "tests/support/transform.hpp"

namespace bplg::test {
namespace {

using detail::ConfigEntry;
using detail::text;

std::vector<ConfigEntry> shipped_for(const std::string& target) {
  for (const detail::ConfigFile& file : detail::shipped_configs()) {
    if (file.name == text("configs/", target, ".json")) return file.entries;
  }
  detail::fail<Error>("configs/ has no file for ", target);
}

ElementType type_of(const ConfigEntry& entry) {
  if (entry.name != "fft") return entry.type == "float32" ? float32 : float64;
  return entry.type == "complex64" ? ElementType::complex64 : ElementType::complex128;
}

TridiagonalOptions solver_of(const ConfigEntry& entry, const Options& given = {}) {
  TridiagonalOptions options(given);
  options.method = tridiagonal_method(entry.name == "solve_tridiagonal" ? "auto" : entry.name);
  return options;
}

// The passes of a call that the entry is for, which must have taken it.
std::vector<PassInfo> passes_under(const ConfigEntry& entry, const std::string& target, Device device,
                                   Options options = {}) {
  EXPECT_EQ(text(entry.target, entry.device), target);
  const bool strided = entry.strided.value();
  const OutputView data(nullptr, type_of(entry), strided ? Dims(entry.length, 96) : Dims(96, entry.length),
                        device);
  options.axes = {strided ? 0 : 1};
  std::vector<PassInfo> passes =
      entry.name == "fft"
          ? plan_fft(data, data, options).passes()
          : plan_solve_tridiagonal({data, data, data}, data, data, solver_of(entry, options)).passes();
  for (const PassInfo& pass : passes)
    EXPECT_EQ(pass.source, text("configs/", target, ".json, entry ", entry.number, " (", entry.origin,
                                " for ", target, ')'));
  return passes;
}

// The most shared memory that a block may have, from the CUDA C++ Programming Guide.
struct Chip {
  const char* target;
  std::size_t shared_kib;
};

class ShippedForGpus : public testing::TestWithParam<Chip> {};

TEST_P(ShippedForGpus, EveryEntryKeepsToTheChipsLimitsAndASampleRuns) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  const Chip chip = GetParam();
  const ScopedVariable architecture("BPLG_SIM_ARCH", chip.target);
  in_fresh_process([&] {
    const std::vector<ConfigEntry> entries = shipped_for(chip.target);
    ASSERT_FALSE(entries.empty());
    for (const ConfigEntry& entry : entries) {
      DryRun dry;
      EXPECT_EQ(entry.origin, entry.target == "sm_90" ? "measured" : "modelled");
      for (const PassInfo& pass : passes_under(entry, chip.target, Device::cuda(), dry())) {
        EXPECT_LE(pass.threads, 1024) << entry.number;
        EXPECT_LE(pass.shared_bytes, chip.shared_kib << 10) << entry.number;
        // Its values alone, in a thread's 255 registers and a block's 65,536.
        const int registers = pass.items_per_thread * size_of(type_of(entry)) / 4;
        EXPECT_LE(registers, std::min(255, 65536 / pass.threads)) << entry.number;
      }
    }

    // The shortest, which compiles soonest; in the full run also the longest.
    const auto [shortest, longest] = std::minmax_element(
        entries.begin(), entries.end(), [](const auto& a, const auto& b) { return a.length < b.length; });
    for (const ConfigEntry& entry : full() ? std::vector{*shortest, *longest} : std::vector{*shortest}) {
      for (const PassInfo& pass : passes_under(entry, chip.target, Device::cuda())) {
        EXPECT_GT(pass.registers, 0);
        EXPECT_EQ(pass.local_bytes, 0U) << entry.number;
      }
      const Size lines = std::clamp<Size>((1 << 20) / entry.length, 1, 96);
      const Array x = random_array(type_of(entry), {lines, entry.length}, 1);
      const Array y = x.to(Device::cuda());
      if (entry.name == "fft") {
        fft(y, y);
        EXPECT_TRUE(is_close(y, Transform(Function::fft).expected(x, x.shape()))) << entry.number;
      } else {
        solve_tridiagonal({-1, 4, -1}, y, y, solver_of(entry));
        reference::solve_tridiagonal({-1, 4, -1}, x, x);
        EXPECT_TRUE(is_close(y, x)) << entry.number;
      }
    }
  });
}

// A chip on which nothing beats the default heuristic has no file.
std::vector<Chip> chips_with_files() {
  std::vector<Chip> found;
  for (const Chip& chip : {Chip{"sm_75", 64}, Chip{"sm_80", 163}, Chip{"sm_86", 99}, Chip{"sm_89", 99},
                           Chip{"sm_90", 227}, Chip{"sm_100", 227}, Chip{"sm_120", 99}}) {
    for (const detail::ConfigFile& file : detail::shipped_configs()) {
      if (file.name == text("configs/", chip.target, ".json")) found.push_back(chip);
    }
  }
  return found;
}

INSTANTIATE_TEST_SUITE_P(, ShippedForGpus, testing::ValuesIn(chips_with_files()),
                         [](const auto& chip) { return chip.param.target; });

TEST(ShippedForCpus, EveryEntryHasAScheduleWithItsInstructionSet) {
  namespace cpu = detail::cpu;
  if (!cpu::builds_avx512) GTEST_SKIP() << "the files are for x86, and need the loops for AVX-512";
  for (const cpu::Isa isa : {cpu::Isa::avx2, cpu::Isa::avx512}) {
    DryRun dry;
    dry.target = name_of(isa);
    for (const ConfigEntry& entry : shipped_for(name_of(isa)))
      EXPECT_FALSE(passes_under(entry, name_of(isa), Device::cpu(), dry()).empty());
  }
}

// Entries that cannot run. The networks are of length 770, for which configs/ has none.
class ImpossibleEntries : public testing::TestWithParam<Device> {
 protected:
  void TearDown() override {
    use_config("");
    shipped().resize(real_files_);
  }

  static detail::ConfigFiles& shipped() {
    return const_cast<detail::ConfigFiles&>(detail::shipped_configs());
  }

  // A policy that is valid, but beyond the back end.
  static std::string too_much() {
    return GetParam().is_cpu() ? R"({"passes": [7, 10, 11]})" : R"({"problems_per_block": 1024})";
  }

  static std::string file_of(const std::string& policy, const std::string& more = "",
                             const std::string& network = R"("fft", "type": "complex64")") {
    const std::string target = GetParam().is_cpu()    ? detail::cpu::isa_name()
                               : GetParam().is_cuda() ? "sm_75"
                                                      : "opencl";
    return text(R"({"version": 1, "entries": [{"target": ")", target, R"(", "operator": )", network,
                R"(, "length": 770, )", more, R"("policy": )", policy, "}]}");
  }

  void use(const std::string& bytes) const {
    write_file(folder_ / "mine.json", bytes);
    use_config(folder_ / "mine.json");
  }

  static std::string alone() {
    const OutputView data(nullptr, ElementType::complex64, {8, 770}, GetParam());
    return plan_fft(data, data, DryRun()()).explain();
  }

  static std::string within_a_dct() {
    const OutputView data(nullptr, ElementType::float32, {8, 1540}, GetParam());
    return plan_dct(data, data, DryRun()()).explain();
  }

  static std::string solve() {
    const OutputView data(nullptr, ElementType::float32, {8, 770}, GetParam());
    return plan_solve_tridiagonal({-1, 4, -1}, data, data, DryRun()()).explain();
  }

  const std::string solver = R"("solve_tridiagonal", "type": "float32")";

 private:
  TemporaryFolder folder_;
  std::size_t real_files_ = shipped().size();
};

TEST_P(ImpossibleEntries, AShippedOneFallsBackToTheDefaultAndExplainSaysSo) {
  const std::string usual_passes = solve().substr(0, solve().find("workspace"));
  for (const std::string& bytes : {file_of(too_much()), file_of(R"({"problems_per_block": 3})", "", solver)})
    shipped().push_back({"configs/old.json", detail::parse_config(bytes, "")});
  for (const std::string& plan : {alone(), within_a_dct(), solve()})
    EXPECT_TRUE(mentions(
        plan, {"policy: the default heuristic, since configs/old.json, entry 1 (for ", "cannot run this"}));
  EXPECT_TRUE(mentions(solve(), {usual_passes}));
}

TEST_P(ImpossibleEntries, AUsersOwnIsAnErrorWithTheFileTheEntryAndTheFix) {
  const std::initializer_list<std::string_view> words = {"mine.json, entry 1", "770", "correct the entry"};
  for (const std::string& policy :
       {too_much(), std::string(R"({"radices": [7, 10]})"), std::string(R"({"method": "qr"})")}) {
    use(file_of(policy));
    EXPECT_TRUE(fails_with<PolicyError>(alone, words));
    EXPECT_TRUE(fails_with<PolicyError>(within_a_dct, words));
  }
  use(file_of(R"({"method": "tomas"})", "", solver));
  EXPECT_TRUE(fails_with<PolicyError>(solve, words));
}

TEST_P(ImpossibleEntries, OneThatTheTunerWroteGivesWayOnlyWhereItsNetworkIsNotAlone) {
  use(file_of(too_much(), R"("origin": "measured", )"));
  EXPECT_TRUE(fails_with<PolicyError>(alone, {"mine.json, entry 1"}));
  EXPECT_TRUE(mentions(within_a_dct(), {"policy: the default heuristic, since ", "mine.json, entry 1"}));
  use(file_of(R"({"radices": [7, 10]})", R"("origin": "measured", )"));
  EXPECT_TRUE(fails_with<PolicyError>(within_a_dct, {"mine.json, entry 1", "multiply to 70"}));
}

INSTANTIATE_TEST_SUITE_P(, ImpossibleEntries, testing::ValuesIn(devices()));

}  // namespace
}  // namespace bplg::test
