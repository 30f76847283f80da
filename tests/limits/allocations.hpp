// What some work asks of operator new, which this program replaces.
#pragma once

#include <cstddef>
#include <functional>

namespace bplg::test {

// The sum over all requests, whether or not they were granted, and whether or not they were freed.
std::size_t bytes_requested_by(const std::function<void()>& work);

}  // namespace bplg::test
