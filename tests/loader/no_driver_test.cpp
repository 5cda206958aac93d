#include <catch2/catch_test_macros.hpp>
#include <cudaload/cudaload.hpp>
#include <cudaload/table.hpp>

#include "support/files.hpp"
#include "support/process.hpp"

TEST_CASE("With no driver, cuInit finds no device") {
  if (test::isolated({{"CUDALOAD_DRIVER", "none"}}))
    CHECK(cudaload::table().cuInit(0) == CUDA_ERROR_NO_DEVICE);
  if (test::isolated({{"CUDALOAD_DRIVER", test::real_driver_folder()}}))
    CHECK(cudaload::load().driver_version() == 13020);
}
