#pragma once

#include <napi.h>

void definePipes(Napi::Object exports);
