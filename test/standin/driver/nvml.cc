// NVML for the stand-in's devices. It also knows a board that CUDA does not show, and lists them in another order,
// as the real one may. The file that STANDIN_SENSORS names can give device 0's percent, degrees and milliwatts.
#include <nvml.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "standin.h"

struct nvmlDevice_st {
  unsigned int bus, percent, celsius, milliwatts;
};

namespace {

constexpr unsigned int noSensor = 0;
nvmlDevice_st boards[] = {{0x3b, 99, 90, 400000}, {2, 7, 35, noSensor}, {1, 42, 61, 123400}};
bool isInitialised = false;

nvmlReturn_t report(nvmlDevice_t device, unsigned int nvmlDevice_st::* sensor, unsigned int* value) {
  if (!isInitialised) return NVML_ERROR_UNINITIALIZED;
  if (!device || !value) return NVML_ERROR_INVALID_ARGUMENT;
  nvmlDevice_st now = *device, given = *device;
  const char* path = std::getenv("STANDIN_SENSORS");
  if (path && now.bus == 1 && std::ifstream(path) >> given.percent >> given.celsius >> given.milliwatts) now = given;
  if (sensor == &nvmlDevice_st::milliwatts && now.milliwatts == noSensor) return NVML_ERROR_NOT_SUPPORTED;
  *value = now.*sensor;
  return NVML_SUCCESS;
}

}  // namespace

nvmlReturn_t nvmlInit_v2() {
  if (standin::injectedFault(__func__)) return NVML_ERROR_UNKNOWN;
  isInitialised = !std::getenv("STANDIN_NVML_MISMATCH");
  return isInitialised ? NVML_SUCCESS : NVML_ERROR_LIB_RM_VERSION_MISMATCH;
}

const char* nvmlErrorString(nvmlReturn_t status) {
  return status == NVML_ERROR_LIB_RM_VERSION_MISMATCH ? "the driver and the library differ" : "refused by the stand-in";
}

nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned int length) {
  if (standin::injectedFault(__func__)) return NVML_ERROR_UNKNOWN;
  if (!isInitialised) return NVML_ERROR_UNINITIALIZED;
  return std::snprintf(version, length, "stand-in") < int(length) ? NVML_SUCCESS : NVML_ERROR_INSUFFICIENT_SIZE;
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char* id, nvmlDevice_t* device) {
  if (standin::injectedFault(__func__)) return NVML_ERROR_UNKNOWN;
  if (!isInitialised) return NVML_ERROR_UNINITIALIZED;
  unsigned int domain, bus, slot;
  if (std::sscanf(id, "%x:%x:%x", &domain, &bus, &slot) != 3) return NVML_ERROR_INVALID_ARGUMENT;
  for (auto& board : boards) {
    if (domain == 0 && bus == board.bus && slot == 0) return *device = &board, NVML_SUCCESS;
  }
  return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t* rates) {
  if (standin::injectedFault(__func__)) return NVML_ERROR_UNKNOWN;
  rates->memory = 0;
  return report(device, &nvmlDevice_st::percent, &rates->gpu);
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor, unsigned int* celsius) {
  if (standin::injectedFault(__func__)) return NVML_ERROR_UNKNOWN;
  if (sensor != NVML_TEMPERATURE_GPU) return NVML_ERROR_INVALID_ARGUMENT;
  return report(device, &nvmlDevice_st::celsius, celsius);
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned int* milliwatts) {
  if (standin::injectedFault(__func__)) return NVML_ERROR_UNKNOWN;
  return report(device, &nvmlDevice_st::milliwatts, milliwatts);
}

nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned int* milliwatts) {
  if (standin::injectedFault(__func__)) return NVML_ERROR_UNKNOWN;
  const nvmlReturn_t status = report(device, &nvmlDevice_st::milliwatts, milliwatts);
  if (status == NVML_SUCCESS) *milliwatts = 300000;
  return status;
}
