// Tables of functions from a library that is loaded at run time. Names and types come from the toolkit's
// headers, whose macros turn cuMemAlloc into cuMemAlloc_v2: a name is expanded before it is quoted.
#pragma once

#include <dlfcn.h>

#include <string>

#define BPLG_QUOTE(name) #name
#define BPLG_DECLARE_SYMBOL(name) decltype(&::name) name = nullptr;
#define BPLG_RESOLVE_SYMBOL(name) resolver.resolve(BPLG_QUOTE(name), table.name);

namespace bplg::detail {

struct SymbolResolver {
  void* library;
  const char* missing = nullptr;  // the first name that it lacks

  template <class Function>
  void resolve(const char* name, Function*& function) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    if (function == nullptr && missing == nullptr) missing = name;
  }
};

// Libraries are never unloaded: they leave threads and exit handlers behind.
inline void* open_library(const std::string& name, int flags = 0) {
  return dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL | flags);
}

inline std::string last_loader_error() {
  const char* message = dlerror();
  return message != nullptr ? message : "unknown error";
}

}  // namespace bplg::detail
