#include <bplg/runtime/opencl/clang.hpp>

#include <bplg/core/error.hpp>
#include <bplg/core/immortal.hpp>
#include <bplg/runtime/fork.hpp>
#include <bplg/runtime/system.hpp>

#include <cstdlib>

namespace bplg::detail::opencl {
namespace {

// Older ones leave pointers in memory that the printer must refuse. The search prefers what is best tested.
constexpr int oldest_clang = 19;
constexpr int newest_sought = 30;

constexpr const char* how_to_get =
    "install Clang 19 or newer (Debian's clang-19, or pip install 'bplg[opencl]'), or name one in BPLG_CLANG";

struct Offered {
  ForkSafeMutex mutex;
  std::string path;
};

std::string offered_path() {
  auto& offered = immortal<Offered>();
  const std::lock_guard lock(offered.mutex);
  return offered.path;
}

}  // namespace

Clang Clang::find() {
  if (const std::string chosen = environment_variable("BPLG_CLANG"); !chosen.empty()) {
    if (auto program = Compiler::named(chosen)) return {*program};
    fail<DeviceError>("BPLG_CLANG names ", chosen, ", which is not a program; correct or unset it");
  }
  if (auto program = Compiler::named(offered_path())) return {*program};
  for (int version = oldest_clang; version <= newest_sought; ++version) {
    if (auto program = Compiler::named(text("clang-", version))) return {*program};
  }
  if (auto program = Compiler::named("clang")) return {*program};
  fail<DeviceError>("cannot find Clang, which compiles the kernels for OpenCL; ", how_to_get);
}

std::string Clang::checked_version(const WorkFolder& folder) const {
  const std::string said = run({"--version"}, folder);
  constexpr std::string_view mark = "clang version ";
  const std::size_t at = said.find(mark);
  if (at == std::string::npos)
    fail<DeviceError>(path, " is not Clang: it says \"", said.substr(0, said.find('\n')), "\"; ", how_to_get);
  std::string version = said.substr(at + mark.size());
  version.resize(std::min(version.find_first_not_of("0123456789."), version.size()));
  if (std::atoi(version.c_str()) < oldest_clang)
    fail<DeviceError>(path, " is Clang ", version, ", which is too old to compile for OpenCL; ", how_to_get);
  return version;
}

std::string Clang::run(const std::vector<std::string>& arguments, const WorkFolder& folder) const {
  std::vector<std::string> all = arguments;
  if (std::filesystem::path(path).filename() == "zig") all.insert(all.begin(), "clang");
  return Compiler::run(all, folder).log;
}

void offer_clang(const std::string& path) {
  auto& offered = immortal<Offered>();
  const std::lock_guard lock(offered.mutex);
  offered.path = path;
}

std::string describe_clang() {
  try {
    const Clang clang = Clang::find();
    return text("Clang ", clang.checked_version(WorkFolder()), " (", clang.path, ")");
  } catch (const DeviceError& error) {
    return error.what();
  }
}

}  // namespace bplg::detail::opencl
