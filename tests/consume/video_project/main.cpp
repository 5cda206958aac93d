#include <cstdio>
#include <cudaload/video/source.hpp>

int main(int argc, char** argv) try {
  cudaload::video::Source source(argv[argc - 1]);
  int packets = 0;
  while (source.next()) ++packets;
  std::printf("%d packets of %s\n", packets, name(source.codec()));
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
