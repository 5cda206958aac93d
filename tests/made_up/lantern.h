/* A library that does not exist, to show what adding one takes. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef enum lanternResult {
  LANTERN_SUCCESS = 0,
  LANTERN_ERROR_NOT_INSTALLED = 12,
  LANTERN_ERROR_TOO_OLD = 13
} lanternResult;

typedef struct lanternLamp* lanternLamp_t;

lanternResult lanternGetVersion(int* version);
lanternLamp_t lanternLight(const char* colour, double watts);
const char* lanternGetColour(lanternLamp_t lamp);
double lanternGetWatts(lanternLamp_t lamp);
int lanternCount(void);
void lanternPutOut(lanternLamp_t);
const char* lanternErrorString(lanternResult result);
lanternResult lanternDim(lanternLamp_t lamp, float factor);

#ifdef __cplusplus
}
#endif
