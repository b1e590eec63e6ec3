// The library's own element types, whose file has no guard against a second inclusion.
#pragma once

#include "../../../scalar/types.h"
