// The common part of NVIDIA's header of this name, for the runner.
#pragma once

#define CUDART_INF __builtin_inf()
#define CUDART_INF_F __builtin_inff()
#define CUDART_NAN __builtin_nan("")
#define CUDART_NAN_F __builtin_nanf("")
#define CUDART_PI runner::pi
#define CUDART_PI_F float(runner::pi)
