// A kernel, compiled at run time from embedded headers and loaded on one CUDA device.
#pragma once

#include <bplg/runtime/context.hpp>
#include <bplg/runtime/jit/loaded_kernel.hpp>

#include <cstddef>
#include <memory>

namespace bplg::detail {

// Copies share the loaded code. It stays loaded after the last of them is gone: unloading may break a graph
// capture in any thread, and the driver cannot be asked whether there is one. Only once as much new code has
// been loaded as the caches' limit does a run that is not being captured unload what is unused.
class Kernel {
 public:
  Kernel() = default;

  // Looks in memory, then on disk, then compiles. Launches may use up to `dynamic_shared_bytes`.
  static Kernel load(int device, const KernelSource& source, std::size_t dynamic_shared_bytes);

  // Unloads the code that no Kernel holds, once its launches have ended.
  static void unload_unused();

  explicit operator bool() const { return module_ != nullptr; }

  int registers() const;            // a thread
  std::size_t local_bytes() const;  // a thread: spills, and arrays that are not in registers

  // The kernel takes one struct by value, which is copied from `parameter`.
  void launch(unsigned blocks, unsigned threads, std::size_t shared_bytes, Stream stream,
              const void* parameter) const;

 private:
  struct Module;
  struct Loaded;
  std::shared_ptr<const Module> module_;
};

// The launches that this thread makes in one stream while the scope lasts. They share the driver calls that
// go with a launch: entering the context, asking about a capture, and the event that a release waits for.
class LaunchScope {
 public:
  LaunchScope(int device, Stream stream);
  ~LaunchScope();
  LaunchScope(const LaunchScope&) = delete;
  LaunchScope& operator=(const LaunchScope&) = delete;

  bool capturing() const { return capturing_; }

  // Records the event. The destructor would do so too, but cannot report a failure.
  void finish();

 private:
  friend class Kernel;

  ContextScope scope_;
  [[maybe_unused]] Stream stream_ = nullptr;
  bool capturing_ = false;
  [[maybe_unused]] bool launched_ = false;
  [[maybe_unused]] LaunchScope* outer_ = nullptr;
};

}  // namespace bplg::detail
