#include "cpu/bindings.h"

void defineFft(Napi::Object) {}
