// bplg solve, pentadiagonal and poisson.
#include "tests/cli/shell.hpp"

namespace bplg::test {
namespace {

TEST_F(Cli, SolvesFromFilesAndNumbersOnEachDevice) {
  save("d.npy", array_of(ElementType::float32, {2, 2, 2}));
  save("b.npy", array_of(ElementType::complex128, {0, {0, 1}, 0, {0, 0}, 4, {0, 1}}, {3, 2}));
  for (const Device device : devices()) {
    EXPECT_TRUE(
        mentions(succeed("bplg solve -1 d.npy -1 b.npy x.npy --axis 0 --check --device " + device.name()),
                 {"solve by auto on " + device.name(), "relative L2 error"}));
    EXPECT_TRUE(is_close(load("x.npy"),
                         array_of(ElementType::complex128, {1, {0, 1}, 2, {0, 1}, 3, {0, 1}}, {3, 2})));
  }
}

TEST_F(Cli, SolveTakesCornersAShiftAndAMethod) {
  save("b.npy", array_of(ElementType::float32, {11, 15, 16}));
  succeed("bplg solve 1 3 2 b.npy x.npy --periodic --shift 1 --method pcr --device cpu");
  EXPECT_TRUE(is_close(load("x.npy"), array_of(ElementType::float32, {1, 2, 3})));
  EXPECT_TRUE(fails("bplg solve 1 3 2 b.npy out.npy --method lu", {"\"lu\" is unknown"}));
}

TEST_F(Cli, ACoefficientNeedsNoZeroBeforeItsPoint) {
  save("b.npy", array_of(ElementType::float64, {0, -0.75}));
  succeed("bplg solve .25 -.5 .25 b.npy x.npy --device cpu");
  EXPECT_TRUE(is_close(load("x.npy"), array_of(ElementType::float64, {1, 2})));
}

TEST_F(Cli, EveryCommandTakesAxisAndAxesAlike) {
  save("b.npy", array_of(ElementType::float64, {4, 3, 5, 3}, {2, 2}));
  for (const std::string option : {" --device cpu --axis 0", " --device cpu --axes 0"}) {
    succeed("bplg solve 1 2 1 b.npy x.npy" + option);
    EXPECT_TRUE(is_close(load("x.npy"), array_of(ElementType::float64, {1, 1, 2, 1}, {2, 2})));
    succeed("bplg dht b.npy x.npy" + option);
    EXPECT_TRUE(is_close(load("x.npy"), array_of(ElementType::float64, {9, 6, -1, 0}, {2, 2})));
    EXPECT_TRUE(mentions(succeed("bplg explain solve b.npy" + option), {"along axis 0"}));
    EXPECT_TRUE(mentions(succeed("bplg tune fft t.json --shape 8,32 --candidates 0 --quiet" + option),
                         {"fft complex64 8, strided"}));
  }
  EXPECT_TRUE(fails("bplg solve 1 2 1 b.npy out.npy --axes 0,1", {"one axis"}));
  EXPECT_TRUE(fails("bplg dht b.npy out.npy --axes 0 --axis 1", {"--axes"}));
}

TEST_F(Cli, SolveFailsForASingularSystemUnlessAskedForTheStatus) {
  save("d.npy", array_of(ElementType::float64, {2, 3, 1, 1}, {2, 2}));
  save("b.npy", array_of(ElementType::float64, {4, 7, 1, 2}, {2, 2}));
  EXPECT_TRUE(fails("bplg solve 1 d.npy 1 b.npy out.npy --device cpu", {"system 1 is singular", "--status"}));
  succeed("bplg solve 1 d.npy 1 b.npy x.npy --status s.npy --device cpu");
  EXPECT_TRUE(is_close(load("x.npy"), array_of(ElementType::float64, {1, 2, 0, 0}, {2, 2})));
  const std::string status = read_file(folder / "s.npy");
  EXPECT_TRUE(mentions(status, {"<i4", "(2,)"}));
  EXPECT_EQ(status.substr(status.size() - 8), std::string("\0\0\0\0\2\0\0\0", 8));
}

TEST_F(Cli, SolvesFiveDiagonals) {
  save("b.npy", array_of(ElementType::float64, {11, 18, 21, 20}));
  EXPECT_TRUE(mentions(succeed("bplg pentadiagonal 1 0 4 2 0 b.npy x.npy --periodic --check --device cpu"),
                       {"relative L2 error"}));
  EXPECT_TRUE(is_close(load("x.npy"), array_of(ElementType::float64, {1, 2, 3, 4})));
  save("short.npy", array_of(ElementType::float64, {1, 1, 1}));
  EXPECT_TRUE(fails("bplg pentadiagonal short.npy 0 4 2 0 b.npy out.npy", {"lower2 has length 3", "4 or 2"}));
}

TEST_F(Cli, SolvesPoissonsEquation) {
  save("f.npy", array_of(ElementType::float64, {-2, -2, -2, -2, -2, -2}, {3, 2}));
  save("widths.npy", array_of(ElementType::float64, {0.5, 0.5, 0.5, 0.5}));
  for (const std::string spacing : {"0.5", "widths.npy,7"}) {
    EXPECT_TRUE(mentions(succeed("bplg poisson f.npy u.npy --boundary dirichlet,periodic --grid vertex "
                                 "--check --device cpu --spacing " +
                                 spacing),
                         {"relative L2 error"}));
    EXPECT_TRUE(
        is_close(load("u.npy"), array_of(ElementType::float64, {0.75, 0.75, 1, 1, 0.75, 0.75}, {3, 2})));
  }
  EXPECT_TRUE(fails("bplg poisson f.npy out.npy --boundary robin", {"robin", "neumann"}));
  EXPECT_TRUE(fails("bplg poisson f.npy out.npy --spacing 1,2,3", {"--spacing", "2", "3"}));
}

}  // namespace
}  // namespace bplg::test
