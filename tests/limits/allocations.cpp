#include "tests/limits/allocations.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<std::size_t> requested{0};

void* allocate(std::size_t bytes, std::size_t alignment = alignof(std::max_align_t)) noexcept {
  requested += bytes;
  void* data = nullptr;
  return posix_memalign(&data, std::max(alignment, sizeof data), bytes) == 0 ? data : nullptr;
}

void* or_throw(void* data) { return data != nullptr ? data : throw std::bad_alloc(); }

}  // namespace

// The forms for arrays either call these or, under a sanitizer, are paired among themselves.
void* operator new(std::size_t bytes) { return or_throw(allocate(bytes)); }
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept { return allocate(bytes); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return or_throw(allocate(bytes, static_cast<std::size_t>(alignment)));
}
void operator delete(void* data) noexcept { std::free(data); }
void operator delete(void* data, std::size_t) noexcept { std::free(data); }
void operator delete(void* data, std::align_val_t) noexcept { std::free(data); }
void operator delete(void* data, std::size_t, std::align_val_t) noexcept { std::free(data); }

std::size_t bplg::test::bytes_requested_by(const std::function<void()>& work) {
  const std::size_t before = requested;
  work();
  return requested - before;
}
