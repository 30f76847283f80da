// bplg tune, and the tuning mode of the GPU report. What wins is tested in tests/tune.
#include <bplg/cpu/simd/isa.hpp>
#include <bplg/runtime/gpus.hpp>

#include "tests/cli/shell.hpp"

namespace bplg::test {
namespace {

// A policy that the default heuristic can do without, since it cannot run. So the tuner has to write,
// whatever the times.
std::string file_to_fix(const std::string& target) {
  return R"(// mine
    {"version": 1, "entries": [{"target": ")" +
         target +
         R"(", "operator": "fft", "type": "complex64", "length": 770, "policy": {"radices": [3]}}]})";
}

TEST_F(Cli, TuneMergesIntoAFileThatExplainThenNames) {
  write("mine.json", file_to_fix(detail::cpu::isa_name()));
  const std::string explain = "bplg explain fft --shape 8,770 --device cpu --config mine.json";
  EXPECT_TRUE(fails(explain, {"mine.json, entry 1", "multiply to 3", "correct the entry"}));
  const Outcome outcome = run("bplg tune fft mine.json --length 770 --batch 8 --candidates 2 --device cpu");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(mentions(outcome.err, {"[1/1] fft complex64 770, in fft complex64 (8, 770)", " against "}));
  EXPECT_TRUE(mentions(outcome.out, {"fft complex64 770: ", "mine.json: 1 entry written"}));
  EXPECT_TRUE(mentions(read_file(folder / "mine.json"), {"// mine", R"({"radices": [3]})"}));
  EXPECT_TRUE(mentions(succeed(explain), {"mine.json, entry 2 (measured for "}));
}

TEST_F(Cli, TunesForAnOpenCLDeviceByItsName) {
  BPLG_SKIP_WITHOUT_OPENCL();
  const std::string info = succeed("bplg info");
  EXPECT_TRUE(mentions(info, {"opencl:0: " + opencl_name(), "opencl compiler: Clang "}));
  write("mine.json", file_to_fix("opencl"));
  const std::string explain = "bplg explain fft --shape 2,770 --config mine.json --device ";
  EXPECT_TRUE(fails(explain + "opencl", {"mine.json, entry 1", "multiply to 3"}));
  succeed("bplg tune fft mine.json --length 770 --batch 2 --candidates 1 --quiet --device opencl");
  EXPECT_TRUE(mentions(succeed(explain + "opencl"), {"mine.json, entry 2 (measured for " + opencl_name()}));
  EXPECT_FALSE(mentions(succeed(explain + "cpu"), {"mine.json"}));
}

TEST_F(Cli, EachFunctionsCandidatesAgreeWithItsReference) {
  const std::string tune =
      "bplg tune fft,ifft,rfft,irfft,dht,idht,dct,idct,dst,idst,solve,wht,scan t.json --quiet --device cpu "
      "--candidates 2 --dtype float32,complex128 ";
  for (const char* problems :
       {"--length 64 --batch 20 --any-device", "--length 128 --batch 20 --strided --type 4"}) {
    const std::string out = succeed(tune + problems);
    EXPECT_TRUE(mentions(out, {"fft complex64 64", "wht ", "scan ", "solve_tridiagonal complex128"}));
    EXPECT_FALSE(mentions(out, {"WRONG"}) || mentions(out, {"cut short"})) << out;
  }
  EXPECT_TRUE(mentions(
      succeed("bplg tune irfft t.json --shape 3,48,64 --axes 1,2 --quiet --device cpu --candidates 1"),
      {"fft complex64 48, strided", "fft complex64 32"}));
}

TEST_F(Cli, CtrlCEndsTuningWithWhatItHas) {
  write("mine.json", file_to_fix(detail::cpu::isa_name()));
  // Its progress fills the pipe, so it cannot finish before the signal, which follows its first line.
  const Outcome outcome =
      run("mkfifo log; bplg tune fft mine.json --length 770,$(seq -s, 1100 100 20000) --batch 1 --device "
          "cpu 2>log & "
          "{ read -r first; kill -INT $!; cat >/dev/null; } <log; wait $!");
  EXPECT_EQ(outcome.status, 130);
  EXPECT_TRUE(mentions(outcome.out, {"not searched", " written"}));
  EXPECT_TRUE(mentions(succeed("bplg explain fft --shape 770 --device cpu --config mine.json"), {"entry 2"}));
}

TEST_F(Cli, TuneRefusesBadOptionsAndTargetsBeforeItSearches) {
  const std::string tune = "bplg tune --device cpu ";
  EXPECT_TRUE(fails(tune + "fft t.json", {"--length or --shape"}));
  EXPECT_TRUE(fails(tune + "fft,ftt t.json --length 64", {"ftt", "solve"}));
  EXPECT_TRUE(fails(tune + "fft t.json --length 0", {"--length"}));
  EXPECT_TRUE(fails(tune + "fft t.json --length 64 --seconds 1,5", {"--seconds", "1,5"}));
  EXPECT_TRUE(fails(tune + "fft t.json --length 64 --axes 0", {"--axes goes with --shape"}));
  EXPECT_TRUE(fails(tune + "fft t.json --shape 8,64 --batch 2", {"--batch goes with --length"}));
  EXPECT_TRUE(fails(tune + "fft t.json --length 1099511627776", {"more memory"}));
  EXPECT_TRUE(fails(tune + "fft,wht t.json --length 100", {"power of two"}));
  EXPECT_TRUE(fails(tune + "fft absent/t.json --length 64", {"cannot write absent/t.json"}));
  EXPECT_TRUE(fails(tune + "fft out.npy --length 64", {"out.npy", "not JSON"}));
}

TEST_F(Cli, ExplainShowsASolve) {
  EXPECT_TRUE(mentions(succeed("bplg explain solve --shape 500,8 --axes 0 --dtype float64 --device cpu"),
                       {"solve: float64 (500, 8), along axis 0", "policy: the default heuristic",
                        "network: solve_tridiagonal float64 500, strided"}));
  EXPECT_TRUE(fails("bplg explain solve --shape 8 --norm ortho", {"solve has no option --norm"}));
  EXPECT_TRUE(mentions(succeed("bplg explain solve --shape 8,500 --periodic --method pcr --device cpu"),
                       {", periodic", "a circuit", "network: pcr float32 500"}));
  EXPECT_TRUE(fails("bplg explain fft --shape 8 --periodic", {"fft has no option --periodic"}));
}

TEST_F(Cli, ExplainNamesTheEntriesOfEachFunctionThatTuneTakes) {
  const std::pair<const char*, const char*> cases[] = {
      {"rfft --shape 8,1024", "network: fft complex64 512\n"},
      {"wht --shape 8,64 --dtype complex128", "network: wht float64 64"},
      {"scan --shape 8,100", "network: tree_scan float32 100\n"},
      {"scan --shape 100,8 --axis 0", "network: scan float32 128, strided\n"}};
  for (const auto& [call, network] : cases)
    EXPECT_TRUE(mentions(succeed(detail::text("bplg explain ", call, " --device cpu")), {network}));
  EXPECT_TRUE(fails("bplg explain wht --shape 8 --norm ortho", {"wht has no option --norm"}));
}

}  // namespace
}  // namespace bplg::test
