#include "cuda/driver.h"

void cuda::defineCusolver(Napi::Object) {}
