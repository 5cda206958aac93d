#include <cstdio>
#include <cudaload/cudaload.hpp>

#include "code.h"

int main() { std::puts(reinterpret_cast<const char*>(code)); }
