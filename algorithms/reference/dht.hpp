// The references of <bplg/algorithms/dht.hpp>.
#pragma once

#include <bplg/algorithms/dht.hpp>
#include <bplg/algorithms/reference/arguments.hpp>

namespace bplg::reference {

/// The Hartley transform.
void dht(const Input& in, const Output& out, const DhtOptions& options = {});
void idht(const Input& in, const Output& out, const DhtOptions& options = {});

}  // namespace bplg::reference
