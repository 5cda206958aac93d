// Whether an opened library is what its name says. Vetting initializes nothing, so a library that
// fails can still be closed.
#pragma once

#include <functional>
#include <string>

#include "catalogs/catalog.hpp"
#include "platform/library.hpp"
#include "platform/symbols.hpp"
#include "platform/target.hpp"

namespace cudaload::locate {

struct Verdict {
  platform::Fault fault;
  int version = 0;  ///< Of the interface that it serves, written as CUDA_VERSION is; 0 if unknown.
  bool simulated = false;
  std::string release{};                             ///< If the library tells it.
  void (*tell_missing)(const char* name) = nullptr;  ///< The simulator makes a finding of it.
};

/// The functions of the library that is being vetted.
struct Exports {
  const catalogs::Catalog& catalog;
  std::function<platform::Function(const char* symbol)> find;

  /// Null if it has none.
  template <typename Signature>
  Signature* operator[](catalogs::Entry<Signature> entry) const {
    return reinterpret_cast<Signature*>(find(catalog.symbol(entry)));
  }
};

/// It is called only for a library that has all the functions which its description calls vital.
using Vet = Verdict (*)(const Exports& library);

/// The one file that simulates both the driver and NVML.
constexpr const char* simulator_file =
    platform::file_name("libcudaload_sim.so.1", "cudaload_sim.dll");

/// The symbol by which the simulated driver is known.
constexpr const char* simulator_marker = "cudaload_sim_marker";

/// The verdict on a good library, which may be the simulator.
inline Verdict good_verdict(const Exports& library, int version) {
  Verdict verdict{{}, version, library.find(simulator_marker) != nullptr};
  if (verdict.simulated) {
    verdict.tell_missing =
        reinterpret_cast<void (*)(const char*)>(library.find("cudaload_sim_lacks"));
  }
  return verdict;
}

inline Verdict stub_verdict() { return {{CUDALOAD_REASON_STUB_DRIVER, {}}}; }

}  // namespace cudaload::locate
