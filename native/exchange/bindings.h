#pragma once

#include <napi.h>

void defineDlpack(Napi::Object exports);
void defineMpi(Napi::Object exports);
void defineSharedMemory(Napi::Object exports);
