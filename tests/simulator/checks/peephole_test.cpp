// What the simulator takes over from ptxas: fused products, and loads that are not repeated.
#include <cmath>

#include "checks/report.hpp"

namespace sim::test {
namespace {

// The PTX has `a`, whose square is 1 + 2^-n and a residue that rounding loses, and `c`, that rounded square.
// Its result is `y`, and # stands for the type.
struct Fusion {
  const char* ptx;
  int residues;  // In the result, when fused.
  int slots;
};

const Fusion kFusions[] = {
    {"mul.# p, a, a; sub.# y, p, c;", 1, 1},
    {"mul.# p, a, a; sub.# y, c, p;", -1, 1},
    {"neg.# c, c; mul.# p, a, a; add.# y, c, p;", 1, 1},
    {"mul.# p, a, a; sub.# q, p, c; sub.# y, c, p; sub.# y, q, y;", 2, 3},
    {"neg.# c, a; mul.# p, a, a; mul.# q, a, c; add.# y, p, q;", 1, 2},
    {"neg.# c, a; mul.# p, a, a; mul.# q, a, c; add.# y, q, p;", -1, 2},
    {"mul.rn.# p, a, a; sub.# y, p, c;", 0, 2},
    {"mul.# p, a, a; sub.rn.# y, p, c;", 0, 2},
    {"mul.# p, a, a; sub.# q, p, c; mul.# y, q, p;", 0, 3},
    {"mul.# p, a, a; mov.# a, c; sub.# y, p, a;", 0, 2},  // The simulator no longer has the factors.
};

class Peephole : public Reported {
 protected:
  template <class T>
  void expect_fusions(const std::string& type, int exponent) {
    const T step = std::ldexp(T{1}, exponent);
    const CUdeviceptr x = upload(std::vector<T>{1 + step, 1 + 2 * step, 0});
    const auto report_with = [&](const std::string& statements) {
      std::string ptx = "{ .reg .# a, c, p, q, y; ld.# a, [%0]; ld.# c, [%0+%1]; mov.# y, a;" + statements +
                        "st.# [%0+%2], y; }";
      for (size_t at = 0; (at = ptx.find('#')) != std::string::npos;) ptx.replace(at, 1, type);
      return report_of(load("KERNEL(char* x) { constexpr int n = " + std::to_string(sizeof(T)) +
                            "; asm volatile(\"" + ptx + R"(" :: "l"(x), "n"(n), "n"(2 * n)); })"),
                       {}, x);
    };
    const int others = report_with("")["issue_slots"];
    for (const int fuse : {0, 1}) {
      set("BPLG_SIM_FUSE", std::to_string(fuse));
      for (const auto& [ptx, residues, slots] : kFusions) {
        const nlohmann::json report = report_with(ptx);
        EXPECT_EQ(download<T>(x, 3)[2], fuse * residues * step * step) << ptx << fuse;
        EXPECT_EQ(report["issue_slots"], others + slots) << ptx << fuse;
        EXPECT_EQ(report["fp64_instructions"], sizeof(T) == 8 ? slots : 0) << ptx << fuse;
      }
    }
  }
};

TEST_F(Peephole, AProductOfFloatsThatIsOnlySummedIsFreeAndFusedOnRequest) {
  expect_fusions<float>("f32", -12);
}
TEST_F(Peephole, AProductOfDoublesThatIsOnlySummedIsFreeAndFusedOnRequest) {
  expect_fusions<double>("f64", -27);
}

TEST_F(Peephole, AProductIsNotFusedIntoALaterBasicBlock) {
  set("BPLG_SIM_FUSE", "1");
  const CUdeviceptr x = upload(std::vector<float>{1 + 0x1p-12F, 1 + 0x1p-11F});
  ok(run(load(R"(KERNEL(volatile float* x, int turns) {
        float p, c = x[1];
        asm volatile("mul.f32 %0, %1, %1;" : "=f"(p) : "f"(x[0]));
        _Pragma("nounroll") for (int i = 0; i < turns; ++i) asm volatile("sub.f32 %0, %1, %0;" : "+f"(c) : "f"(p));
        x[1] = c;
      })"),
         {}, x, 1));
  EXPECT_EQ(download<float>(x, 2)[1], 0);
}

TEST_F(Peephole, ARepeatedNonCoherentLoadMakesNoRequest) {
  struct Case {
    std::string between, second;
    int lines, sum;
  };
  const Case cases[] = {{"", "nc.u32 b, [p]", 1, 2},
                        {"", "nc.u32 b, [p+4]", 2, 11},
                        {"", "u32 b, [p]", 2, 2},
                        {"add.u64 p, p, 4;", "nc.u32 b, [p]", 2, 11},
                        {"mov.u32 a, 5;", "nc.u32 b, [p]", 2, 6}};
  const CUdeviceptr x = upload(std::vector<int>{1, 10});
  const CUdeviceptr y = allocate(4);
  for (const auto& [between, second, lines, sum] : cases) {
    CUfunction kernel =
        load(R"(KERNEL(int* x, int* y) { asm volatile("{ .reg .b64 p; .reg .b32 a, b; mov.b64 p, %1;"
                "ld.global.nc.u32 a, [p];)" +
             between + "ld.global." + second + R"(; add.u32 %0, a, b; }" : "=r"(*y) : "l"(x)); })");
    EXPECT_EQ(report_of(kernel, {}, x, y)["global_lines"], lines + 1) << between << second;
    EXPECT_EQ(download<int>(y, 1)[0], sum) << between << second;
  }
}

}  // namespace
}  // namespace sim::test
