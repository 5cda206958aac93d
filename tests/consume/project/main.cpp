#include <cstdio>

int driver_version();

int main() { std::printf("driver %d\n", driver_version()); }
