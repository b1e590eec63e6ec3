#include "cpu/bindings.h"

void defineLapack(Napi::Object) {}
