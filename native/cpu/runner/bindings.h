#pragma once

#include "common/binding.h"

void defineRunner(Napi::Object exports);
