// The commands: their results on real and made-up data, what they print, and their errors.
#include <cmath>

#include "tests/cli/shell.hpp"

namespace bplg::test {
namespace {

std::string on(Device device) { return " --device " + device.name(); }

Size strongest_bin(const std::vector<std::complex<double>>& spectrum, Size first, Size last) {
  const auto weaker = [](auto a, auto b) { return std::abs(a) < std::abs(b); };
  return std::max_element(spectrum.begin() + first, spectrum.begin() + last + 1, weaker) - spectrum.begin();
}

TEST_F(Cli, FindsTheMainsHumInAnElectrocardiogram) {
  BPLG_SKIP_WITHOUT(shared_data("ecg.npy"));
  write("ecg.npy", read_file(shared_data("ecg.npy")));
  for (const Device device : devices()) {
    EXPECT_TRUE(mentions(succeed("bplg fft ecg.npy spectrum.npy --check" + on(device)),
                         {"fft on " + device.name(), "relative L2 error", "within the limit of 1e-06"}));
    const auto spectrum = load("spectrum.npy").values();
    ASSERT_EQ(spectrum.size(), 108000U);
    EXPECT_EQ(strongest_bin(spectrum, 17000, 19000), 17996);
    EXPECT_NEAR(std::abs(spectrum[17996]), 481.09, 0.005);
  }
}

TEST_F(Cli, FindsTheElevenYearCycleOfSunspots) {
  BPLG_SKIP_WITHOUT(shared_data("sunspots.npy"));
  write("years.npy", read_file(shared_data("sunspots.npy")));
  for (const Device device : devices()) {
    succeed("bplg rfft years.npy half.npy --check" + on(device));
    ASSERT_EQ(load("half.npy").shape(), Dims(155));
    EXPECT_EQ(strongest_bin(load("half.npy").values(), 1, 154), 28);
  }
}

TEST_F(Cli, APhotographSurvivesACosineTransformAndItsInverse) {
  BPLG_SKIP_WITHOUT(shared_data("ascent.npy"));
  const std::string file = read_file(shared_data("ascent.npy"));
  write("photo.npy", file);
  const std::vector<std::complex<double>> pixels(
      reinterpret_cast<const unsigned char*>(file.data()) + file.size() - 512 * 512,
      reinterpret_cast<const unsigned char*>(file.data()) + file.size());
  const std::string options = " --axes 0,1 --norm ortho --check";
  succeed("bplg dct photo.npy cosines.npy" + options + on(devices().back()));
  succeed("bplg idct cosines.npy back.npy" + options + on(Device::cpu()));
  EXPECT_TRUE(is_close(load("back.npy"), array_of(float64, pixels, {512, 512}), 2 * tolerance(float64)));
}

TEST_F(Cli, EachTransformTakesItsOptions) {
  Transform weighed = Transform(Function::dst, 3).along({0});
  weighed.orthogonalize = true;
  Transform unweighed = Transform(Function::idct, 1).with(Norm::ortho);
  unweighed.orthogonalize = false;
  Transform separable = Transform(Function::idht).along({0, 1});
  separable.separable = true;
  struct Use {
    const char* command;
    Transform transform;
    Dims shape;
  };
  const Use uses[] = {{"fft --axes -2 --length 9", Transform(Function::fft).along({0}), {9, 10}},
                      {"ifft --axes all --norm forward --threads 2",
                       Transform(Function::ifft).along({0, 1}).with(Norm::forward),
                       {6, 10}},
                      {"rfft --axes 1,0 --length 8,7", Transform(Function::rfft).along({1, 0}), {7, 8}},
                      {"irfft", Function::irfft, {6, 18}},
                      {"irfft --length=19", Function::irfft, {6, 19}},
                      {"dht --axes '0, 1'", Transform(Function::dht).along({0, 1}), {6, 10}},
                      {"idht --axes -2,-1 --separable", separable, {6, 10}},
                      {"dct", Function::dct, {6, 10}},
                      {"idct --type 1 --norm ortho --orthogonalize no", unweighed, {6, 10}},
                      {"dst --type 3 --axes 0 --orthogonalize yes", weighed, {6, 10}},
                      {"idst --type 4", {Function::idst, 4}, {6, 10}}};
  for (const Use& use : uses) {
    const Array in = random_array(use.transform.input_type(float64), {6, 10}, 1);
    save("in.npy", in);
    succeed(detail::text("bplg ", use.command, " in.npy out.npy --device cpu --check"));
    EXPECT_EQ(load("out.npy").type(), use.transform.output_type(float64));
    EXPECT_TRUE(is_close(load("out.npy"), use.transform.expected(in, use.shape))) << use.command;
  }
}

TEST_F(Cli, KeepsAnEmptyBatchEmpty) {
  save("in.npy", Array(float32, {0, 2, 16}));
  succeed("bplg rfft in.npy out.npy --check");
  EXPECT_EQ(load("out.npy").shape(), Dims(0, 2, 9));
}

TEST_F(Cli, GivesRealInputAnExactlySymmetricSpectrum) {
  save("in.npy", random_array(float64, {74}, 1));
  succeed("bplg fft in.npy out.npy --check");
  const auto bins = load("out.npy").values();
  for (int k = 0; k < 74; ++k) EXPECT_EQ(bins[(74 - k) % 74], std::conj(bins[k])) << k;
}

TEST_F(Cli, CheckFailsWhenTheResultIsWrong) {
  // The sum overflows in single precision, but not in the reference.
  save("in.npy", array_of(float32, {3e38, 3e38, 3e38, 3e38}));
  EXPECT_TRUE(
      fails("bplg fft in.npy out.npy --check --device cpu", {"the check failed", "1e-06", "overflows"}));
  succeed("bplg fft in.npy out.npy --check --device cpu --dtype float64");
}

TEST_F(Cli, AutoTakesARealGpuButNotTheSimulator) {
  save("in.npy", random_array(complex64, {37, 16}, 1));
  EXPECT_TRUE(mentions(succeed("bplg fft in.npy out.npy --check"),
                       {has_cuda() && !simulated() ? "on cuda:0" : "on cpu"}));
}

TEST_F(Cli, SaysWhyThereIsNoGpu) {
  const ScopedVariable driver("BPLG_CUDA_DRIVER", folder / "absent.so");
  const char* const cause = BPLG_HAS_CUDA ? "absent.so" : "Toolkit";
  save("in.npy", random_array(float32, {8}, 1));
  EXPECT_TRUE(mentions(succeed("bplg info"), {"cpu: ", "cuda: none", cause}));
  EXPECT_TRUE(fails("bplg fft in.npy out.npy --device cuda", {cause}));
  EXPECT_TRUE(mentions(succeed("bplg fft in.npy out.npy --check"), {"on cpu"}));
}

TEST_F(Cli, InfoListsTheGpu) {
  BPLG_SKIP_WITHOUT_CUDA();
  EXPECT_TRUE(mentions(succeed("bplg info"), {"cuda:0: ", "sm_", "NVRTC"}));
}

std::string tuning_file(const std::string& policy) {
  std::string entries;
  for (const char* target : {"sm_75", "opencl", "sse2", "neon"}) {
    entries +=
        detail::text(entries.empty() ? "" : ",", R"({"target": ")", target,
                     R"(", "operator": "fft", "type": "complex64", "length": 256, "policy": )", policy, "}");
  }
  return R"({"version": 1, "entries": [)" + entries + "]}";
}

TEST_F(Cli, ExplainShowsThePlanAndWhatATuningFileChanges) {
  write("mine.json", tuning_file(R"({"radices": [4, 8, 8], "lanes": "batch"})"));
  save("in.npy", random_array(complex64, {19, 256}, 1));
  for (const Device device : devices()) {
    const std::string usual = succeed("bplg explain fft --shape 19,256 --dtype complex64" + on(device));
    EXPECT_TRUE(mentions(usual, {"device: " + device.name(), "passes: 1", "radices: ", "policy: "}));
    EXPECT_FALSE(mentions(usual, {"radices: 4 8 8"}));
    if (!device.is_cpu()) {
      EXPECT_TRUE(mentions(usual, {"threads: ", "shared memory: "}));
    }
    EXPECT_EQ(succeed("bplg explain fft in.npy" + on(device)), usual);
    EXPECT_TRUE(mentions(succeed("bplg explain fft in.npy --config mine.json" + on(device)),
                         {"radices: 4 8 8", "policy: mine.json, entry"}));
    succeed("bplg fft in.npy out.npy --config mine.json --check" + on(device));
  }
}

TEST_F(Cli, APolicyThatCannotLaunchIsOneLine) {
  save("in.npy", random_array(complex64, {4096, 256}, 1));
  write("bad.json", tuning_file(R"({"radices": [4, 4]})"));
  EXPECT_TRUE(fails("bplg fft in.npy out.npy --config bad.json", {"bad.json", "multiply to 16"}));
  EXPECT_TRUE(fails("bplg fft in.npy out.npy --config absent.json", {"absent.json"}));
  if (!has_cuda()) return;
  write("bad.json", tuning_file(R"({"items_per_thread": 16, "problems_per_block": 128})"));
  EXPECT_TRUE(fails("bplg fft in.npy out.npy --config bad.json --device cuda", {"bad.json", "128 problems"}));
}

TEST_F(Cli, ABadCommandLineIsOneLineThatSaysWhatWasExpected) {
  save("in.npy", random_array(complex64, {4, 1}, 1));
  const std::pair<const char*, const char*> lines[] = {
      {"", "a command is needed"},
      {"fourier in.npy out.npy", "no command \"fourier\""},
      {"fft in.npy", "OUT"},
      {"fft in.npy out.npy --type 2", "--type"},
      {"fft in.npy out.npy --axes 2", "from -2 to 1"},
      {"fft in.npy out.npy --axes 0,0", "repeated"},
      {"fft in.npy out.npy --axes 0 --axes 1", "--axes"},
      {"fft in.npy out.npy --axes 0,", "whole numbers"},
      {"fft in.npy out.npy --axes 4294967296", "4294967296"},
      {"fft in.npy out.npy --length 0", "from 1"},
      {"fft in.npy out.npy --length 1e3", "whole numbers"},
      {"fft in.npy out.npy --length 4,4", "one number for each axis"},
      {"fft in.npy out.npy --norm unit", "backward, ortho or forward"},
      {"fft in.npy out.npy --device gpu", "auto, cpu, cuda"},
      {"fft in.npy out.npy --threads 0", "from 1 to 1024"},
      {"fft in.npy out.npy --dtype float32", "imaginary"},
      {"irfft in.npy out.npy", "--length"},
      {"dct in.npy out.npy", "complex64"},
      {"dct in.npy out.npy --type 5", "1, 2, 3 or 4"},
      {"explain fft", "--shape"},
      {"explain fft in.npy --shape 4", "either"},
      {"explain fft --shape 4 --type 2", "fft has no option --type"},
      {"explain fourier --shape 4", "fft, ifft"}};
  for (const auto& [line, word] : lines) EXPECT_TRUE(fails(detail::text("bplg ", line), {word}));
}

TEST_F(Cli, HelpHasAnExampleForEachCommandAndTheTransformsExamplesRun) {
  const std::string help = succeed("bplg --help");
  save("signal.npy", random_array(float32, {309}, 1));
  save("image.npy", random_array(float32, {8, 12}, 2));
  save("taps.npy", random_array(float32, {9}, 3));
  const ScopedVariable no_gpu("BPLG_CUDA_DRIVER", folder / "absent.so");
  // Each inverse reads what the example before it wrote.
  for (const std::string name : {"convolve", "dht", "idht", "dct", "idct", "dst", "idst", "rfft", "irfft",
                                 "fft", "ifft", "info", "explain"}) {
    const std::string own = succeed("bplg " + name + " --help");
    const std::size_t at = own.find("Example:\n  bplg " + name);
    ASSERT_NE(at, std::string::npos) << own;
    const std::string example = own.substr(at + 11, own.find('\n', at + 11) - at - 11);
    EXPECT_TRUE(mentions(help, {example}));
    succeed(name == "explain" ? example.substr(0, example.find(" --device")) : example);
  }
}

}  // namespace
}  // namespace bplg::test
