// Which uses of an unset register are faults. The PTX runs in a warp, and has `u`, which is set to 0 but for
// lane 1 of the last block; `p`, whether u is 0; `one`, `yes` and `no`; and the addresses of 8 bytes for
// the thread: `g` global, `s` shared and `l` local. It may use r and w (32 bits), d (64) and q as it likes.
#include "checks/harness.hpp"

namespace sim::test {
namespace {

struct Use {
  const char* name;
  const char* ptx;
  const char* words = nullptr;  // Of its fault, if it is one.
};

void PrintTo(const Use& use, std::ostream* stream) { *stream << use.ptx; }

constexpr const char* kStored = "is stored to global memory";
constexpr const char* kThreads = "decides what threads do";

const Use kUses[] = {
    {"Stored", "st.global.b32 [g], u;", kStored},
    {"StoredThroughAGenericAddress", "st.b32 [g], u;", kStored},
    {"StoredAsAWholeVector", "st.global.v2.b32 [g], {u, u};", kStored},
    {"StoredAsPadding", "st.global.v2.b32 [g], {one, u};"},
    {"InArithmetic", "cvt.rn.f32.s32 r, u; fma.rn.f32 r, r, one, one; st.global.b32 [g], r;", kStored},
    {"InArithmeticThatIsNotUsed", "add.s32 r, u, 1; div.s32 r, one, r; st.global.b32 [g], one;"},
    {"Overwritten", "mov.b32 u, 1; st.global.b32 [g], u;"},
    {"OverwrittenUnderAFalseGuard", "@no mov.b32 u, 1; st.global.b32 [g], u;", kStored},
    {"InAnAddress", "mad.wide.u32 d, u, 4, g; ld.global.b32 r, [d];", "decides an address"},
    {"InABranch", "@p bra over; st.global.b32 [g], one; over:", "decides a branch"},
    {"InAnAtomic", "red.global.add.u32 [g], u;", "atomic's operand"},
    {"InAVote", "vote.sync.any.pred q, p, -1;", kThreads},
    {"InABarriersReduction", "bar.red.or.pred q, 0, p;", kThreads},
    {"AsTheLaneOfAShuffle", "shfl.sync.idx.b32 r, one, u, 31, -1;", kThreads},

    {"Selected", "selp.b32 r, u, one, yes; st.global.b32 [g], r;", kStored},
    {"SelectedSecond", "selp.b32 r, one, u, no; st.global.b32 [g], r;", kStored},
    {"Selecting", "selp.b32 r, 1, 2, p; st.global.b32 [g], r;", kStored},
    {"PassedOver", "selp.b32 r, u, one, no; selp.b32 r, r, u, yes; st.global.b32 [g], r;"},
    {"AndTrue", "and.pred q, p, yes; @q st.global.b32 [g], one;", "decides a branch"},
    {"AndFalse", "and.pred q, p, no; and.pred q, q, p; @q st.global.b32 [g], one;"},
    {"OrFalse", "or.pred q, no, p; @q st.global.b32 [g], one;", "decides a branch"},
    {"OrTrue", "or.pred q, p, yes; or.pred q, q, p; @q st.global.b32 [g], one;"},
    {"Masked", "and.b32 r, u, 7; st.global.b32 [g], r;", kStored},
    {"PackedWithItself", "mov.b64 d, {u, u}; st.global.b64 [g], d;", kStored},
    {"PackedAsPadding", "mov.b64 d, {one, u}; mov.b64 {r, w}, d; st.global.b32 [g], r;"},
    {"Permuted", "prmt.b32 r, u, u, 0x0123; st.global.b32 [g], r;", kStored},
    {"MergedAsPadding",
     "prmt.b32 r, one, u, 0x4440; bfi.b32 r, r, u, 0, 8; shl.b32 w, u, 8; or.b32 r, r, w; st.global.b32 [g], "
     "r;"},

    {"ShuffledIn", "shfl.sync.idx.b32 r, u, 1, 31, -1; st.global.b32 [g], r;", kStored},
    {"ShuffledOver", "shfl.sync.idx.b32 u, u, 0, 31, -1; st.global.b32 [g], u;"},
    {"ThroughSharedMemory",
     "st.shared.v2.b32 [s], {one, u}; ld.shared.v2.b32 {w, r}, [s]; st.global.b32 [g], r;", kStored},
    {"ThroughLocalMemory", "cvta.local.u64 d, l; st.b32 [d], u; ld.local.b32 r, [l]; st.global.b32 [g], r;",
     kStored},
    {"AsPaddingInSharedMemory",
     "st.shared.v2.b32 [s], {u, one}; ld.shared.v2.b32 {w, r}, [s]; st.global.b32 [g], r;"
     "ld.shared.b64 d, [s]; st.global.b64 [g], d;"},
    {"OverwrittenInSharedMemory",
     "st.shared.v2.b32 [s], {u, u}; st.shared.b32 [s], one; atom.shared.exch.b32 r, [s+4], one;"
     "ld.shared.v2.b32 {w, r}, [s]; st.global.b32 [g], r; st.global.b32 [g], w;"},
};

class UnsetRegister : public Simulator {
 protected:
  CUfunction load_with(const std::string& ptx) {
    return load(
        R"(KERNEL(long* y, int bad) {
        extern __shared__ long d[];
        asm volatile("{ .reg .b32 u, one, r, w; .reg .b64 g, s, l, d; .reg .pred p, q, yes, no;"
                     ".local .align 8 .b8 own[8]; mov.u64 l, own; mov.b64 g, %0; cvta.to.shared.u64 s, %1;"
                     "mov.b32 one, 1; setp.eq.s32 yes|no, one, 1;"
                     "setp.eq.s32 q, %2, 0; @q mov.b32 u, 0; setp.eq.s32 p, u, 0;)" +
        ptx + R"(}" :: "l"(y + 32 * blockIdx.x + t), "l"(d + t), "r"(int(bad && blockIdx.x == 1 && t == 1)));
      })");
  }

  static constexpr Shape kShape{2, 32, 256};
};

class UseOfAnUnsetRegister : public UnsetRegister, public testing::WithParamInterface<Use> {};

TEST_P(UseOfAnUnsetRegister, IsAFaultOnlyIfItMatters) {
  const Use& use = GetParam();
  CUfunction kernel = load_with(use.ptx);
  const CUdeviceptr y = upload(std::vector<int>(128));
  EXPECT_EQ(run(kernel, kShape, y, 0), CUDA_SUCCESS);
  if (use.words == nullptr) {
    EXPECT_EQ(run(kernel, kShape, y, 1), CUDA_SUCCESS);
  } else {
    EXPECT_TRUE(caught(run(kernel, kShape, y, 1), CUDA_ERROR_LAUNCH_FAILED, use.words));
  }
}

INSTANTIATE_TEST_SUITE_P(Simulator, UseOfAnUnsetRegister, testing::ValuesIn(kUses),
                         [](const auto& info) { return std::string(info.param.name); });

TEST_F(UnsetRegister, BesideASetOneIsStoredWithEveryBitSet) {
  const CUdeviceptr y = allocate(512);
  ok(run(load_with("st.global.v2.b32 [g], {one, u};"), kShape, y, 1));
  EXPECT_EQ(download<int>(y + 256, 6), (std::vector<int>{1, 0, 1, -1, 1, 0}));
}

}  // namespace
}  // namespace sim::test
