#include <bplg/cpu/exec/command_list.hpp>

namespace bplg::detail::cpu {

void Caller::record(Loop loop, const Call& call) const {
  struct Kept {
    Call call;
    std::vector<Place> from, to, beside;
  };
  const auto kept = std::make_shared<Kept>(Kept{call, {}, {}, {}});
  const auto keep = [](const Place*& places, std::size_t count, std::vector<Place>& copies) {
    if (places == nullptr) return;
    copies.assign(places, places + count);
    places = copies.data();
  };
  keep(kept->call.from, call.step->cpu->inputs.size(), kept->from);
  keep(kept->call.to, call.step->cpu->outputs.size(), kept->to);
  keep(kept->call.beside, call.step->beside.size(), kept->beside);
  list_->commands_.push_back({loop, {kept, &kept->call}});
}

}  // namespace bplg::detail::cpu
