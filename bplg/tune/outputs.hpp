// Checking a candidate: copies of a workload's outputs on the host, and how far two sets of them are apart.
#pragma once

#include <bplg/core/view.hpp>
#include <bplg/ir/backend.hpp>

#include <optional>

namespace bplg::detail::tuner {

// Sets every element to NaN or −1, so that one which a plan leaves unwritten shows.
void spoil(const std::vector<InputView>& outputs, const Backend& backend, Stream stream);

class Outputs {
 public:
  Outputs(const std::vector<InputView>& outputs, const Backend& backend, Stream stream);
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;

  const std::vector<InputView>& views() const { return views_; }

  // Whether any value is finite and not zero. If none is, agreeing with these proves nothing.
  bool are_telling() const;

  // What is wrong with them, or nothing. Workload::tolerance says how close they must be.
  std::string differences(const Outputs& expected, std::optional<double> tolerance) const;

 private:
  std::vector<Bytes> bytes_;
  std::vector<InputView> views_;
};

}  // namespace bplg::detail::tuner
