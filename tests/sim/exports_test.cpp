// What the simulator's libraries show to the program that loads them.
#include <catch2/catch_test_macros.hpp>

#include "support/build_facts.hpp"
#include "support/output.hpp"
#include "support/process.hpp"

using test::says;

TEST_CASE("The simulator neither exports fmt nor imports it, so a program may have its own") {
  for (const char* library : {"lib/libcudaload_sim.so", "lib/libcudaload_sim_model.so"}) {
    const auto listed =
        test::run_tool(test::symbol_lister, {"-DC", (test::build_folder() / library).string()});
    CHECK_THAT(listed.out, says("cuMemAlloc_v2") && !says("fmt::"));
  }
}
