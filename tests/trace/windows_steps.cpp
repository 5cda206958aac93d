#include "trace/steps.hpp"

test::Steps test::system_steps() { return {}; }
