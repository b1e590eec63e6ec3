#include "cpu/bindings.h"

void defineOrdering(Napi::Object) {}
