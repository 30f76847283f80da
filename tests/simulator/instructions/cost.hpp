// What a PTX statement costs a warp once ptxas has turned it into machine instructions.
#pragma once

#include "instructions/decoder.hpp"

namespace sim {

// An estimate, from the opcode and the type alone.
Cost cost_of(const Statement& statement);

}  // namespace sim
