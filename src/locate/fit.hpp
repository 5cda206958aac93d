// How well a release of a toolkit's library suits the program and the driver.
#pragma once

#include <string>
#include <tuple>

namespace cudaload::locate {

/// CUDA versions, each 0 if it is not known.
struct Needs {
  int program = 0;  ///< What the program was built for.
  int minimum = 0;  ///< The oldest that the program accepts.
  int driver = 0;
  int first = 0;  ///< Of the first usable file in the search.
};

struct Fit {
  bool is_accepted = true;  ///< Whether it is at least the minimum.
  int for_driver = 0;
  int for_program = 0;
  int newness = 0;
  std::string flaw;       ///< A clause that can follow "but"; empty if there is none.
  bool is_enough = true;  ///< Whether a search can end here.

  /// Greater is better.
  [[nodiscard]] auto rank() const {
    return std::tuple(is_accepted, for_driver, for_program, newness);
  }
};

using Judge = Fit (*)(int version, const Needs& needs);

/// For NVRTC, whose PTX only a driver that is as new can load.
Fit fit_of_compiler(int version, const Needs& needs);

/// For nvJitLink, whose cubins any driver of its major version loads, and which has to be as new as
/// its inputs.
Fit fit_of_linker(int version, const Needs& needs);

}  // namespace cudaload::locate
