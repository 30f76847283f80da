// Takes the place of cuda/ in a build without the CUDA Toolkit: there is no GPU, and asking for one says why.
#include <bplg/core/error.hpp>
#include <bplg/runtime/buffer.hpp>
#include <bplg/runtime/context.hpp>
#include <bplg/runtime/gpu_info.hpp>
#include <bplg/runtime/jit/compiler.hpp>
#include <bplg/runtime/jit/kernel.hpp>

namespace bplg::detail {
namespace {

[[noreturn]] void refuse_gpu() { fail<DeviceError>(why_no_gpu()); }

}  // namespace

const GpuInfo& gpu_info(int) { refuse_gpu(); }
std::optional<double> modelled_seconds(bool) { refuse_gpu(); }
Device device_of(const void*) { return Device::cpu(); }

ContextScope::ContextScope(int, Reset) { refuse_gpu(); }
ContextScope::~ContextScope() = default;
bool has_context(int) { return false; }
void synchronize(int, Stream) { refuse_gpu(); }
bool is_capturing(int, Stream) { refuse_gpu(); }

DeviceBuffer::DeviceBuffer(int, std::size_t) { refuse_gpu(); }
void FreeAfterLaunches::operator()(void*) const {}
StreamBuffer::StreamBuffer(int, std::size_t, Stream) { refuse_gpu(); }
void FreeInStream::operator()(void*) const {}
void upload(int, void*, const void*, std::size_t, Stream) { refuse_gpu(); }
void download(int, void*, const void*, std::size_t, Stream) { refuse_gpu(); }
void release_idle_memory() {}

CompiledKernel compile_kernel(const KernelSource&, int, int) { refuse_gpu(); }
std::string describe_compiler() { return why_no_gpu(); }

Kernel Kernel::load(int, const KernelSource&, std::size_t) { refuse_gpu(); }
void Kernel::unload_unused() {}
int Kernel::registers() const { refuse_gpu(); }
std::size_t Kernel::local_bytes() const { refuse_gpu(); }
void Kernel::launch(unsigned, unsigned, std::size_t, Stream, const void*) const { refuse_gpu(); }
LaunchScope::LaunchScope(int device, Stream) : scope_(device) {}
LaunchScope::~LaunchScope() = default;
void LaunchScope::finish() { refuse_gpu(); }

}  // namespace bplg::detail

namespace bplg {

std::string why_no_gpu() {
  return "bplg was built without CUDA; use the CPU, or install CUDA Toolkit 12 or 13 and build bplg again";
}
int gpu_count() { return 0; }
std::string gpu_name(int index) { return detail::gpu_info(index).name; }

}  // namespace bplg
