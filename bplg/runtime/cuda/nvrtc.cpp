// The search for NVRTC. It keeps no state: the loader remembers what it has loaded.
#include <bplg/runtime/cuda/nvrtc.hpp>

#include <bplg/core/error.hpp>
#include <bplg/runtime/system.hpp>

#include <link.h>
#include <sys/stat.h>

#include <algorithm>
#include <optional>

namespace bplg::detail {
namespace {

std::optional<NvrtcFile> nvrtc_at(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return NvrtcFile{path, text(status.st_size, ' ', status.st_mtime)};
}

std::optional<NvrtcFile> nvrtc_from_loader(const std::string& name) {
  void* library = open_library(name);
  link_map* mapping = nullptr;
  if (library == nullptr || dlinfo(library, RTLD_DI_LINKMAP, &mapping) != 0) return std::nullopt;
  return nvrtc_at(mapping->l_name);
}

std::optional<NvrtcFile> nvrtc_of_major(int major) {
  const std::string name = text("libnvrtc.so.", major);
  std::vector<std::string> folders{BPLG_TOOLKIT_LIBRARY_DIR};
  if (const std::string home = environment_variable("CUDA_HOME"); !home.empty()) {
    folders.insert(folders.end(), {home + "/lib64", home + "/lib"});
  }
  for (const std::string& folder : folders) {
    if (auto file = nvrtc_at(text(folder, '/', name))) return file;
  }
  if (auto file = nvrtc_from_loader(name)) return file;
  return nvrtc_at("/usr/local/cuda/lib64/" + name);
}

}  // namespace

NvrtcFile find_nvrtc(int driver_version) {
  if (const std::string chosen = environment_variable("BPLG_NVRTC"); !chosen.empty()) {
    const auto file = chosen.find('/') != std::string::npos ? nvrtc_at(chosen) : nvrtc_from_loader(chosen);
    if (!file)
      fail<DeviceError>("BPLG_NVRTC names ", chosen, ", which is not a library file; correct or unset it");
    return *file;
  }
  // One that is too new comes last, so that the error can say so.
  const bool old_driver = driver_version != 0 && driver_version < 13000;
  for (const int major : {old_driver ? 12 : 13, old_driver ? 13 : 12}) {
    if (auto file = nvrtc_of_major(major)) return *file;
  }
  fail<DeviceError>(
      "cannot find NVRTC (libnvrtc.so.13 or .12), which compiles the kernels; "
      "install the CUDA Toolkit, or set CUDA_HOME or BPLG_NVRTC");
}

Nvrtc load_nvrtc(const NvrtcFile& file) {
  SymbolResolver resolver{open_library(file.path)};
  if (resolver.library == nullptr) {
    fail<DeviceError>("cannot load NVRTC (", last_loader_error(), "); name a sound one in BPLG_NVRTC");
  }
  Nvrtc table;
  BPLG_NVRTC_FUNCTIONS(BPLG_RESOLVE_SYMBOL)
  int major = 0;
  int minor = 0;
  int count = 0;
  if (resolver.missing != nullptr || table.nvrtcVersion(&major, &minor) != NVRTC_SUCCESS || major < 12 ||
      table.nvrtcGetNumSupportedArchs(&count) != NVRTC_SUCCESS || count <= 0) {
    fail<DeviceError>(file.path, " is not NVRTC 12 or newer; name one that is in BPLG_NVRTC");
  }
  table.version = 1000 * major + 10 * minor;
  table.archs.resize(count);
  table.nvrtcGetSupportedArchs(table.archs.data());
  std::sort(table.archs.begin(), table.archs.end());

  // NVRTC asks the loader for its companion by name alone, which fails outside the loader's path unless the
  // companion is loaded already. If this fails too, NVRTC's log will say so.
  open_library(
      text(file.path.substr(0, file.path.rfind('/') + 1), "libnvrtc-builtins.so.", major, '.', minor));
  return table;
}

}  // namespace bplg::detail
