// Which device a call runs on, and which back end serves it. Nothing else in this folder tells devices apart.
#pragma once

#include <bplg/core/view.hpp>
#include <bplg/ir/backend.hpp>

namespace bplg::detail {

// `target` is an instruction set to plan for in place of the processor's own.
std::shared_ptr<const Backend> backend_for(Device device, const std::string& target = {});

// Where a call on these arrays runs, if its options ask for `wanted`.
Device device_for(std::optional<Device> wanted, const std::vector<const InputView*>& views);

// The same with the fewest questions to the driver. If the arrays disagree, planning or the run says so.
Device likely_device(std::optional<Device> wanted, const std::vector<const InputView*>& views);

// The device whose memory holds `data`. Memory that a graph allocates while it is captured on `running` is
// only an address, which the driver may not know.
Device holder_of(const void* data, Device running, bool capturing);

}  // namespace bplg::detail
