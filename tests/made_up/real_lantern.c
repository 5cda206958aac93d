/* The library itself, in a release from before lanternDim. It has one lamp. */
#include <stddef.h>

#include "lantern.h"

static struct lanternLamp {
  const char* colour;
  double watts;
} only;

lanternResult lanternGetVersion(int* version) {
  *version = 2010;
  return LANTERN_SUCCESS;
}

lanternLamp_t lanternLight(const char* colour, double watts) {
  only.colour = colour;
  only.watts = watts;
  return &only;
}

const char* lanternGetColour(lanternLamp_t lamp) { return lamp->colour; }
double lanternGetWatts(lanternLamp_t lamp) { return lamp->watts; }
int lanternCount(void) { return only.colour != NULL; }
void lanternPutOut(lanternLamp_t lamp) { lamp->colour = NULL; }
const char* lanternErrorString(lanternResult result) {
  return result == LANTERN_SUCCESS ? "lit" : "dark";
}
