// NVRTC, but the header that BPLG_PLANTED_HEADER names has the text of BPLG_PLANTED_TEXT.
#include <dlfcn.h>
#include <nvrtc.h>

#include <cstdlib>
#include <cstring>
#include <vector>

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int count,
                               const char* const* texts, const char* const* names) {
  const char* planted = std::getenv("BPLG_PLANTED_HEADER");
  std::vector<const char*> changed(texts, texts + count);
  for (int i = 0; planted != nullptr && i < count; ++i) {
    if (std::strcmp(names[i], planted) == 0) changed[i] = std::getenv("BPLG_PLANTED_TEXT");
  }
  const auto create = reinterpret_cast<decltype(&nvrtcCreateProgram)>(dlsym(RTLD_NEXT, "nvrtcCreateProgram"));
  return create(program, source, name, count, changed.data(), names);
}
