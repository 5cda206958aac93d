#pragma once

#include <cudaload/cudaload.hpp>

namespace per_thread {

CUresult synchronize();
CUresult copy_through_table();
cudaload::Status load();

}  // namespace per_thread
