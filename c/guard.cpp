#include <bplg/algorithms/tridiagonal.hpp>
#include <c/guard.hpp>

#include <cstdio>

namespace bplg::detail::c {
namespace {

// Not a string: it must take a message when memory has run out, and after the thread's destructors have run.
// Only a compiler's log is ever longer.
thread_local char message[4096];

bplg_code record(bplg_code code, const char* words) {
  std::snprintf(message, sizeof message, "%s", words);
  return code;
}

}  // namespace

bplg_code record_failure() noexcept {
  try {
    throw;
  } catch (const ArgumentError& error) {
    return record(BPLG_ERROR_ARGUMENT, error.what());
  } catch (const HandleError& error) {
    return record(BPLG_ERROR_HANDLE, error.what());
  } catch (const PolicyError& error) {
    return record(BPLG_ERROR_POLICY, error.what());
  } catch (const DeviceError& error) {
    return record(BPLG_ERROR_DEVICE, error.what());
  } catch (const MemoryError& error) {
    return record(BPLG_ERROR_MEMORY, error.what());
  } catch (const CompileError& error) {
    return record(BPLG_ERROR_COMPILE, error.what());
  } catch (const TridiagonalError& error) {
    return record(BPLG_ERROR_SINGULAR, error.what());
  } catch (const std::bad_alloc&) {
    return record(BPLG_ERROR_MEMORY, "the host ran out of memory");
  } catch (const std::exception& error) {
    return record(BPLG_ERROR_OTHER, error.what());
  } catch (...) {
    return record(BPLG_ERROR_OTHER, "an exception of an unknown type was thrown");
  }
}

}  // namespace bplg::detail::c

const char* bplg_last_error() { return bplg::detail::c::message; }
