// Each plant is one slip in a kernel header. A real call must pass with the header as it is, and the
// simulator must refuse it with the slip. If a header is rewritten, plant the same kind of fault in its new
// text.
#include <bplg/runtime/headers.hpp>
#include <bplg/runtime/jit/compiler.hpp>

#include <gmock/gmock.h>

#include "tests/support/driver.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/transform.hpp"

namespace bplg::test {
namespace {

constexpr Device gpu = Device::cuda();

// Five lines, two a block, so that the last block lacks one. A thread takes four points.
void transform_lines(Size length, Size margin = 0) {
  Transform fft(Function::fft);
  fft.policy = Policy{};
  fft.policy->items_per_thread = 4;
  fft.policy->problems_per_block = 2;
  fft.policy->exchange = Policy::Exchange::shared;
  const Dims shape{5, length};
  const Array in = random_array(complex64, shape, 1, gpu, {{}, margin});
  const Array out(complex64, shape, gpu);
  fft(in, out);
  EXPECT_TRUE(is_close(out, fft.expected(in, shape)));
}

void fft_within_a_warp() { transform_lines(16); }
void fft_across_warps() { transform_lines(256); }
void fft_at_an_odd_address() { transform_lines(16, sizeof(float)); }

// Three interleaved systems whose solution is all ones.
void solve_interleaved() {
  const Dims shape{3, 20};
  const auto filled = [&](double value) {
    return array_of(float32, std::vector<std::complex<double>>(60, value), shape, gpu, column_major(shape));
  };
  const Array x = filled(0);
  solve_tridiagonal({filled(0), filled(2), filled(0)}, filled(2), x);
  EXPECT_TRUE(is_close(x, filled(1)));
}

struct Plant {
  const char* name;
  const char* header;  // in bplg/gpu
  const char* sound;
  const char* faulty;
  void (*call)();
  const char* explanation;  // a regular expression
};

void PrintTo(const Plant& plant, std::ostream* stream) { *stream << plant.faulty; }

const Plant plants[] = {
    {"AWarpBarrierForABlocks", "pass.hpp", "(!FromGlobal) block_barrier();", "(!FromGlobal) warp_barrier();",
     fft_across_warps, "no thread has written before a barrier"},
    {"NoBarrierWithinAWarp", "pass.hpp", "(!FromGlobal) block_barrier();", "(!FromGlobal) {}",
     fft_within_a_warp, "^race between lanes"},
    {"ABarrierForLinesThatExistOnly", "pass.hpp", "y[i] = result(i, line, node, lanes);",
     "y[i] = result(i, line, node, lanes); block_barrier();", fft_across_warps, "^divergent barrier"},
    {"AFalseAssumption", "pass.hpp", "assume_below(t, Threads)", "assume_below(t, Threads - 1)",
     fft_within_a_warp, "^false assumption"},
    {"ALinePastTheBatch", "lines.hpp", "in_block < parameters.number(Word)",
     "in_block <= parameters.number(Word)", fft_within_a_warp,
     "^out of bounds.*read.*offset 640 of the 640 bytes"},
    {"BlocksThatOverlap", "lines.hpp", "Size{block_index()} * Problems",
     "Size{block_index()} * (Problems - 1)", fft_within_a_warp, "^race between blocks"},
    {"AWordPastSharedMemory", "arrays.hpp", "shared_memory() + word * bytes",
     "shared_memory() + (word + 2) * bytes", fft_across_warps, "^out of bounds.*dynamic shared memory"},
    {"AWideLoadFromAnyAddress", "arrays.hpp", "Alignment != 0 ? element_word : Narrow", "element_word",
     fft_at_an_odd_address, "^misaligned: 8-byte read"},
    {"NoWaitForAPartnerInTheTree", "tree_block.hpp", "wait_for_partner(span);\n      if (span >= led)",
     "if (span >= led)", solve_interleaved, "^race between"},
    {"RegistersThatAreNotCleared", "tree_strided.hpp", "Values<T, items> values{};",
     "Values<T, items> values;", solve_interleaved, "^unset register"},
};

class PlantedFault : public testing::TestWithParam<Plant> {
 protected:
  void SetUp() override { BPLG_SKIP_WITHOUT_SIMULATOR(); }

  void TearDown() override {
    if (!simulated()) return;
    BPLG_DRIVER(bplg_sim_reset)();
    clear_caches();
  }
};

TEST_P(PlantedFault, IsRefusedAndItsSoundTwinPasses) {
  const Plant& plant = GetParam();
  const std::string header = std::string("bplg/gpu/kernels/") + plant.header;
  std::string text = detail::reachable_headers({header}).at(0).text;
  const std::size_t at = text.find(plant.sound);
  ASSERT_TRUE(at != std::string::npos && at == text.rfind(plant.sound))
      << header << " must have this just once: " << plant.sound;
  text.replace(at, std::string_view(plant.sound).size(), plant.faulty);

  ASSERT_NO_THROW(plant.call());

  detail::describe_compiler();  // loads NVRTC's companion library, which is not beside the planting one
  clear_caches();
  const TemporaryFolder folder;
  const ScopedVariable cache("BPLG_CACHE_DIR", folder.path().string());
  const ScopedVariable nvrtc("BPLG_NVRTC", (build_folder() / "lib" / "libplanting_nvrtc.so").string());
  const ScopedVariable planted_header("BPLG_PLANTED_HEADER", header);
  const ScopedVariable planted_text("BPLG_PLANTED_TEXT", text);
  EXPECT_THROW(plant.call(), DeviceError);
  EXPECT_THAT(BPLG_DRIVER(bplg_sim_last_fault)(), testing::ContainsRegex(plant.explanation));
}

INSTANTIATE_TEST_SUITE_P(Kernels, PlantedFault, testing::ValuesIn(plants),
                         [](const auto& info) { return std::string(info.param.name); });

}  // namespace
}  // namespace bplg::test
