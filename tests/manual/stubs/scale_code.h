/* Takes the place of the header that cudaload_embed makes, which needs nvcc. */
#pragma once

static const unsigned char scale_code[] = {0};
