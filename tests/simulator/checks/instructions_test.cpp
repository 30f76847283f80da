// Single instructions against values worked out from the PTX ISA. A row's PTX may use the registers h and g
// (16 bits), r and s (32), d and e (64), and p and q; its result is the first operand of its last statement.
#include <cmath>
#include <cstdint>

#include "checks/harness.hpp"

namespace sim::test {
namespace {

struct Row {
  const char* ptx;
  uint64_t expected;
};

class Instructions : public Simulator {
 protected:
  void expect(const std::vector<Row>& rows) {
    std::string source = "KERNEL(long* y) {";
    for (const Row& row : rows) {
      const std::string ptx = row.ptx;
      const size_t last = ptx.rfind("; ");
      const char result = ptx[ptx.find(' ', last == std::string::npos ? 0 : last + 2) + 1];
      const char* widen = result == 'p'   ? "selp.b64 %0, 1, 0, p"
                          : result == 'h' ? "cvt.u64.u16 %0, h"
                          : result == 'r' ? "cvt.u64.u32 %0, r"
                                          : "mov.b64 %0, d";
      source += "asm volatile(\"{.reg .b16 h, g; .reg .b32 r, s; .reg .b64 d, e; .reg .pred p, q; " + ptx +
                "; " + widen + ";}\" : \"=l\"(*y++));\n";
    }
    const CUdeviceptr y = allocate(8 * rows.size());
    ok(run(load(source + "}"), {}, y));
    const auto results = download<uint64_t>(y, rows.size());
    for (size_t i = 0; i < rows.size(); ++i) EXPECT_EQ(results[i], rows[i].expected) << rows[i].ptx;
  }
};

constexpr uint64_t kAll = ~uint64_t{0};

TEST_F(Instructions, IntegerArithmeticWrapsAndKeepsItsSign) {
  expect({{"add.s16 h, 32767, 2", 0x8001},
          {"add.u16 g, 65535, 1; setp.eq.u16 p, g, 0", 1},
          {"sub.u64 d, 0, 1", kAll},
          {"mul.lo.s32 r, 65537, 65537", 0x20001},
          {"mul.hi.u32 r, 0xffffffff, 0xffffffff", 0xfffffffe},
          {"mul.hi.s32 r, -2, 3", 0xffffffff},
          {"mul.hi.s16 h, -32768, 4", 0xfffe},
          {"mul.hi.u64 d, -1, -1", kAll - 1},
          {"mul.hi.s64 d, -1, -1", 0},
          {"mul.wide.s32 d, -2, 3", kAll - 5},
          {"mul.wide.u32 d, 0xffffffff, 2", 0x1fffffffe},
          {"mul.wide.u16 r, 65535, 65535", 0xfffe0001},
          {"mad.wide.s32 d, -1, 4, 0x100000000", 0xfffffffc},
          {"mad.hi.u32 r, 0x80000000, 6, 1", 4},
          {"mul24.lo.s32 r, 0x7fffffff, 5", 0xfffffffb},
          {"div.s32 r, -7, 2", 0xfffffffd},
          {"div.u16 h, 65535, 256", 255},
          {"div.s32 r, -2147483648, -1", 0x80000000},
          {"rem.s32 r, -7, 2", 0xffffffff},
          {"rem.u64 d, -1, 10", 5},
          {"min.s32 r, -1, 1", 0xffffffff},
          {"min.u32 r, -1, 1", 1},
          {"max.s16 h, -1, 1", 1},
          {"abs.s16 h, -5", 5},
          {"neg.s64 d, 2", kAll - 1}});
}

TEST_F(Instructions, CarriesAndBorrowsPassAlongAChain) {
  expect({{"add.cc.u32 s, -1, 1; addc.u32 r, 5, 0", 6},
          {"add.cc.u32 s, -1, 1; addc.cc.u32 s, -1, 0; addc.u32 r, 0, 0", 1},
          {"add.cc.u64 e, -2, 1; addc.u64 d, 5, 0", 5},
          {"sub.cc.u64 e, 0, 1; subc.u64 d, 5, 2", 2},
          {"sub.cc.u32 s, 1, 1; subc.u32 r, 5, 2", 3},
          {"mad.lo.cc.u32 s, -1, -1, -1; madc.hi.u32 r, -1, -1, 0", 0xffffffff}});
}

TEST_F(Instructions, BitOperationsClampTheirCounts) {
  expect({{"shl.b32 r, 1, 32", 0},
          {"shl.b16 h, 0x8001, 1", 2},
          {"shr.s32 r, -8, 40", 0xffffffff},
          {"shr.u64 d, -1, 64", 0},
          {"shr.s16 h, -32768, 15", 0xffff},
          {"shf.l.wrap.b32 r, 0xab000000, 0x12, 40", 0x12ab},
          {"shf.r.clamp.b32 r, 1, 2, 40", 2},
          {"bfe.u32 r, 0xabcd, 4, 8", 0xbc},
          {"bfe.s32 r, 0xabcd, 4, 8", 0xffffffbc},
          {"bfe.s32 r, 0x80000000, 28, 8", 0xfffffff8},
          {"bfe.s32 r, -1, 4, 0", 0},
          {"bfi.b32 r, 0xf05, 0xaaaa, 4, 8", 0xa05a},
          {"bfi.b64 d, 7, 1, 32, 32", 0x700000001},
          {"prmt.b32 r, 0x33221180, 0x77665544, 0x8740", 0xff774480},
          {"dp2a.lo.u32.u32 r, 0x00020003, 0x0b0907ff, 1", 3 * 255 + 2 * 7 + 1},
          {"dp2a.hi.s32.u32 r, 0xffff0003, 0x0bff0705, 0", 3 * 255 - 11},
          {"dp4a.u32.s32 r, 0x010203ff, 0xff010101, 0", 255 + 3 + 2 - 1},
          {"lop3.b32 r, 0xf0, 0xcc, 0xaa, 0x1e", 0x1e},
          {"bmsk.clamp.b32 r, 4, 40", 0xfffffff0},
          {"bmsk.wrap.b32 r, 4, 40", 0xff0},
          {"szext.clamp.s32 r, 0x18, 4", 0xfffffff8},
          {"brev.b32 r, 0x13", 0xc8000000},
          {"brev.b64 d, 2", uint64_t{1} << 62},
          {"clz.b32 r, 0", 32},
          {"clz.b64 r, 256", 55},
          {"popc.b64 r, -2", 63},
          {"bfind.u32 r, 0", 0xffffffff},
          {"bfind.s32 r, -256", 7},
          {"bfind.shiftamt.u32 r, 256", 23},
          {"not.b16 h, 1", 0xfffe},
          {"mov.b32 s, 2; mov.b32 r, 1; mov.b64 d, {r, s}", 0x200000001},
          {"mov.b64 e, 0x200000001; mov.b64 {_, s}, e; mov.b32 r, s", 2}});
}

TEST_F(Instructions, ComparisonsKnowSignsAndNans) {
  expect({{"setp.lt.s32 p, -1, 0", 1},
          {"setp.lo.u32 p, -1, 0", 0},
          {"setp.hs.u64 p, -1, 1", 1},
          {"setp.ne.f32 p, 0f7FC00000, 1.0", 0},
          {"setp.neu.f32 p, 0f7FC00000, 1.0", 1},
          {"setp.nan.f64 p, 1.0, 2.0", 0},
          {"setp.eq.f32 p, 0f80000000, 0f00000000", 1},
          {"setp.eq.ftz.f32 p, 0f00000001, 0f00000000", 1},
          {"setp.eq.s32 q, 1, 1; setp.lt.and.s32 p, 1, 2, !q", 0},
          {"setp.eq.s32 q, 1, 1; setp.gt.xor.s32 p, 1, 2, q", 1},
          {"setp.lt.s32 q|p, 2, 1; mov.pred p, p", 1},
          {"setp.eq.s32 q, 1, 1; not.pred p, q", 0},
          {"set.gt.u32.s32 r, 2, 1", 0xffffffff},
          {"testp.subnormal.f32 p, 0f00000001", 1},
          {"testp.finite.f64 p, 0d7FF0000000000000", 0}});
}

TEST_F(Instructions, FloatArithmeticRoundsAsItIsTold) {
  expect({{"add.rn.f32 r, 1.0, 0f33800000", 0x3f800000},
          {"add.rp.f32 r, 1.0, 0f33800000", 0x3f800001},
          {"sub.rz.f32 r, 1.0, 0f30000000", 0x3f7fffff},
          {"fma.rn.f32 r, 0f3F800001, 0f3F800001, 0fBF800002", 0x28800000},
          {"fma.rm.f64 d, 1.0, 1.0, 0dBC00000000000000", 0x3fefffffffffffff},
          {"div.rn.f32 r, 1.0, 3.0", 0x3eaaaaab},
          {"div.rz.f32 r, 1.0, 3.0", 0x3eaaaaaa},
          {"rcp.rp.f64 d, 3.0", 0x3fd5555555555556},
          {"sqrt.rn.f32 r, 2.0", 0x3fb504f3},
          {"mul.f32 r, 0f00800000, 0.5", 0x00400000},
          {"mul.ftz.f32 r, 0f80800000, 0.5", 0x80000000},
          {"add.sat.f32 r, 0.75, 0.75", 0x3f800000},
          {"min.f32 r, 0f7FC00000, 2.0", 0x40000000},
          {"min.f32 r, 0f00000000, 0f80000000", 0x80000000},
          {"max.NaN.f32 s, 0f7FC00000, 2.0; testp.notanumber.f32 p, s", 1},
          {"copysign.f32 r, -1.0, 2.0", 0xc0000000},
          {"rcp.approx.ftz.f64 d, 3.0", 0x3fd5555500000000}});
}

TEST_F(Instructions, ConversionsRoundOnceAndSaturate) {
  expect({{"mov.b32 s, 0x180; cvt.s32.s8 r, s", 0xffffff80},
          {"mov.b32 s, -1; cvt.u64.u32 d, s", 0xffffffff},
          {"mov.b64 e, 0x1ffffffff; cvt.s64.s32 d, e", kAll},
          {"mov.b32 s, 300; cvt.sat.u8.s32 r, s", 255},
          {"mov.b32 s, -300; cvt.sat.s8.s32 r, s", 0xffffff80},
          {"cvt.rni.s32.f32 r, 2.5", 2},
          {"cvt.rzi.s32.f32 r, -2.5", 0xfffffffe},
          {"cvt.rmi.s32.f32 r, -2.5", 0xfffffffd},
          {"cvt.rpi.u64.f64 d, 2.25", 3},
          {"cvt.rzi.u32.f32 r, -7.0", 0},
          {"cvt.rzi.s32.f32 r, 0f7F800000", 0x7fffffff},
          {"cvt.rzi.s32.f32 r, 0f7FC00000", 0},
          {"cvt.rzi.s32.f64 r, 0d7FF8000000000000", 0x80000000},
          {"cvt.rmi.f32.f32 r, -0.5", 0xbf800000},
          {"cvt.rn.f32.s32 r, 16777217", 0x4b800000},
          {"cvt.rp.f32.s32 r, 16777217", 0x4b800001},
          {"cvt.rz.f32.u64 r, -1", 0x5f7fffff},
          {"cvt.rn.f32.s64 r, 0x1000001000000001", 0x5d800001},
          {"cvt.rm.f32.f64 r, 0.1", 0x3dcccccc},
          {"cvt.rn.f16.f32 h, 0.1", 0x2e66},
          {"cvt.rn.f16.f32 h, 65520.0", 0x7c00},
          {"cvt.rz.f16.f32 h, 100000.0", 0x7bff},
          {"cvt.rn.f16.f32 h, 0f33800000", 1},
          {"cvt.rn.f16.f32 h, 0f80000000", 0x8000},
          {"cvt.rn.bf16.f32 h, 0f3F818000", 0x3f82},
          {"cvt.rn.f16x2.f32 r, 1.0, -2.0", 0x3c00c000},
          {"mov.b16 g, 0x8001; cvt.f32.f16 r, g", 0xb3800000},
          {"mov.b16 g, 0x3fc0; cvt.f32.bf16 r, g", 0x3fc00000}});
}

TEST_F(Instructions, ApproximateResultsComeCloseToTheirDocumentedErrorAndStayWithinIt) {
  struct Approximation {
    std::string opcode;
    double (*exact)(double);
    double log2_bound;
    bool relative;
  };
  // An ulp is at most 2^-23 of a value.
  const Approximation approximations[] = {{"sin", [](double a) { return std::sin(a); }, -20.5, false},
                                          {"cos", [](double a) { return std::cos(a); }, -20.5, false},
                                          {"lg2", [](double a) { return std::log2(a); }, -22, false},
                                          {"ex2", [](double a) { return std::exp2(a); }, -22, true},
                                          {"rcp", [](double a) { return 1 / a; }, -23, true},
                                          {"sqrt", [](double a) { return std::sqrt(a); }, -23, true},
                                          {"rsqrt", [](double a) { return 1 / std::sqrt(a); }, -22.9, true},
                                          {"tanh", [](double a) { return std::tanh(a); }, -11, true}};
  std::vector<float> inputs(512);
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = 0.51F + 0.0029F * static_cast<float>(i);
  for (const auto& [opcode, exact, log2_bound, relative] : approximations) {
    const CUdeviceptr x = upload(inputs);
    ok(run(load("KERNEL(float* x) { asm(\"" + opcode + R"(.approx.f32 %0, %0;" : "+f"(x[t])); })"), {1, 512},
           x));
    const auto results = download<float>(x, inputs.size());
    double worst = 0;
    for (size_t i = 0; i < inputs.size(); ++i) {
      worst = std::max(worst, std::fabs(results[i] - exact(inputs[i])) / (relative ? exact(inputs[i]) : 1));
    }
    EXPECT_LE(worst, std::exp2(log2_bound)) << opcode;
    EXPECT_GT(worst, 0.75 * std::exp2(log2_bound)) << opcode;
  }
}

}  // namespace
}  // namespace sim::test
