#include <bplg/core/error.hpp>
#include <bplg/plan/threads.hpp>

#include <cstdlib>

namespace bplg::detail {

int threads_in_environment() {
  const char* const value = std::getenv("BPLG_THREADS");
  if (value == nullptr || *value == '\0') return 1;
  char* end = nullptr;
  const long number = std::strtol(value, &end, 10);
  if (*end != '\0' || number < 1 || number > most_threads) {
    fail("BPLG_THREADS must be a whole number from 1 to ", most_threads, ", but is \"", value, "\"");
  }
  return static_cast<int>(number);
}

}  // namespace bplg::detail
