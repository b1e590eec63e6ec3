// A GPU's sensors, through NVML. This is an addon of its own, so that a second thread can load it
// without touching CUDA, and so that a toolkit with no nvml.h costs only these figures.
#include <nvml.h>

#include <optional>

#include "common/binding.h"
#include "common/library.h"

// The successor of nvmlDeviceGetTemperature is missing from drivers that Cupola supports.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace {

std::optional<Library> library;

void check(nvmlReturn_t status, const std::string& call) {
  if (status == NVML_SUCCESS) return;
  throw binding::Failure("nvml", status, call + ": " + CUPOLA_SYMBOL(library.value(), nvmlErrorString)(status));
}

#define NVML(name, ...) check(CUPOLA_SYMBOL(library.value(), name)(__VA_ARGS__), #name)
// Many boards lack a sensor, and a partitioned one withholds some.
#define HAS_READ(name, ...) (CUPOLA_SYMBOL(library.value(), name)(__VA_ARGS__) == NVML_SUCCESS)

Napi::Object readSensors(Napi::Env env, const std::string& pciBusId) {
  nvmlDevice_t device;
  NVML(nvmlDeviceGetHandleByPciBusId_v2, pciBusId.c_str(), &device);
  auto result = Napi::Object::New(env);
  nvmlUtilization_t rates;
  unsigned int value;
  if (HAS_READ(nvmlDeviceGetUtilizationRates, device, &rates)) result.Set("utilisation", double(rates.gpu));
  if (HAS_READ(nvmlDeviceGetTemperature, device, NVML_TEMPERATURE_GPU, &value)) result.Set("celsius", double(value));
  if (HAS_READ(nvmlDeviceGetPowerUsage, device, &value)) result.Set("watts", value / 1000.0);
  if (HAS_READ(nvmlDeviceGetEnforcedPowerLimit, device, &value)) result.Set("wattsLimit", value / 1000.0);
  return result;
}

Napi::Object init(Napi::Env, Napi::Object exports) {
  // Returns the driver's release.
  binding::define(exports, "open", [](Napi::Env, const std::string& path) {
    library.emplace(path);
    check(CUPOLA_SYMBOL(library.value(), nvmlInit_v2)(), "nvmlInit");
    char release[NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE] = "";
    NVML(nvmlSystemGetDriverVersion, release, sizeof release);
    return std::string(release);
  });
  binding::define(exports, "read", [](Napi::Env env, const std::string& id) { return readSensors(env, id); });
  return exports;
}

}  // namespace

NODE_API_MODULE(cupola_nvml, init)
