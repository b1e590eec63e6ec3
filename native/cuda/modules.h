#pragma once

#include "common/binding.h"

namespace cuda {

void defineModules(Napi::Object exports);

}  // namespace cuda
