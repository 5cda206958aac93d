#include "locate/fit.hpp"

#include "support/values.hpp"

namespace cudaload::locate {
namespace {

using support::version_text;

constexpr int best = 3;

int major_of(int version) { return version / 1000; }

int rank_for_program(int version, int program) {
  if (program == 0) return best;
  if (major_of(version) == major_of(program)) return version >= program ? best : 2;
  return version > program ? 1 : 0;
}

// Code that the driver cannot load is worth nothing, so the driver counts before the program.
Fit fit_of(int version, const Needs& needs, int rank_for_driver) {
  Fit fit{
      version >= needs.minimum, rank_for_driver, rank_for_program(version, needs.program), 0, {}};
  if (!fit.is_accepted) {
    fit.flaw = "the program needs at least " + version_text(needs.minimum);
  } else if (rank_for_driver != best) {
    fit.flaw = "the driver is for CUDA " + version_text(needs.driver) + " and cannot load its " +
               (rank_for_driver == 0 ? "code" : "PTX");
  } else if (fit.for_program != best) {
    fit.flaw = "the program's code is for CUDA " + version_text(needs.program);
  }
  fit.is_enough = fit.flaw.empty();
  return fit;
}

bool loads_its_cubins(int version, const Needs& needs) {
  return needs.driver == 0 || major_of(version) <= major_of(needs.driver);
}

}  // namespace

Fit fit_of_compiler(int version, const Needs& needs) {
  if (needs.driver == 0 || version <= needs.driver) return fit_of(version, needs, best);
  return fit_of(version, needs, loads_its_cubins(version, needs) ? 1 : 0);
}

Fit fit_of_linker(int version, const Needs& needs) {
  Fit fit = fit_of(version, needs, loads_its_cubins(version, needs) ? best : 0);
  fit.newness = version;
  if (needs.program == 0) {
    // Its inputs may be of any release, so the newest of the first file's major version is safest.
    fit.for_program = major_of(version) == major_of(needs.first) ? 1 : 0;
    fit.is_enough = false;
  }
  return fit;
}

}  // namespace cudaload::locate
