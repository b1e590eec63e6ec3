#include "cpu/bindings.h"

void defineSparse(Napi::Object) {}
