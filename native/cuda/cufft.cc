#include "cuda/driver.h"

void cuda::defineCufft(Napi::Object) {}
