// Reads what a PTX module declares. Instructions are passed over.
#pragma once

#include <cudaload/sim.h>

#include <string>
#include <string_view>
#include <vector>

namespace cudaload::sim::model {

struct PtxKernel {
  std::string name;
  std::vector<cudaload_sim_parameter> parameters;
  std::size_t max_threads = 0;  ///< Zero if it sets no bound.
};

struct PtxGlobal {
  std::string name;
  std::size_t size = 0;
  std::string initial;   ///< The first bytes; the rest are zero.
  bool is_known = true;  ///< False if the initial value has an address or an expression.
  bool is_managed = false;
};

struct Ptx {
  std::size_t target = 0;  ///< 90 for sm_90.
  std::vector<PtxKernel> kernels;
  std::vector<PtxGlobal> globals;
};

/// Whether the text begins as PTX does, after any comments.
bool looks_like_ptx(std::string_view text);

/// Throws `std::invalid_argument` with the line and what is wrong there.
Ptx read_ptx(std::string_view text);

}  // namespace cudaload::sim::model
