#include "cuda/driver.h"

void cuda::defineCusparse(Napi::Object) {}
