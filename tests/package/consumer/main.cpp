// A user's program. It fails unless the operator's header and the library's own are both embedded in it.
#include <bplg/algorithms/all.hpp>
#include <bplg/runtime/headers.hpp>

#include "running_max.hpp"

int main() {
  return bplg::detail::reachable_headers(bplg::detail::headers_for("RunningMax")).size() > 1 ? 0 : 1;
}
