#include "cpu/bindings.h"

void defineRandom(Napi::Object) {}
