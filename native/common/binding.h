// Exposes plain C++ functions to JavaScript, converting their arguments, results and exceptions.
#pragma once

#include <napi.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace binding {

// A failed call into a vendor's library. JavaScript sees `library` and `status` on the error.
struct Failure : std::runtime_error {
  Failure(const char* library, int status, const std::string& message)
      : std::runtime_error(message), library(library), status(status) {}
  const char* library;
  int status;
};

template <class T>
constexpr bool isVector = false;
template <class T>
constexpr bool isVector<std::vector<T>> = true;

// Addresses and handles travel as numbers: user space ends below 2^53.
template <class T>
T fromJs(Napi::Value value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value.As<Napi::Boolean>().Value();
  } else if constexpr (std::is_floating_point_v<T>) {
    return value.As<Napi::Number>().DoubleValue();
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    const auto number = int64_t(fromJs<double>(value));
    if (int64_t(T(number)) != number) {
      throw std::range_error(std::to_string(number) + " is too large for a native library; work in smaller parts");
    }
    return T(number);
  } else if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(fromJs<uintptr_t>(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    return value.As<Napi::String>().Utf8Value();
  } else if constexpr (isVector<T>) {
    const auto list = value.As<Napi::Array>();
    T items;
    for (uint32_t i = 0; i < list.Length(); i++) items.push_back(fromJs<typename T::value_type>(list.Get(i)));
    return items;
  } else {
    return value.As<T>();
  }
}

template <class T>
Napi::Value toJs(Napi::Env env, const T& value) {
  if constexpr (std::is_pointer_v<T>) {
    return toJs(env, reinterpret_cast<uintptr_t>(value));
  } else if constexpr (isVector<T>) {
    auto list = Napi::Array::New(env, value.size());
    for (uint32_t i = 0; i < value.size(); i++) list.Set(i, toJs(env, value[i]));
    return list;
  } else {
    return Napi::Value::From(env, value);
  }
}

template <class Function, class... Args, size_t... I>
Napi::Value invoke(const Function& function, const Napi::CallbackInfo& info, std::index_sequence<I...>) {
  const auto call = [&] { return function(info.Env(), fromJs<std::decay_t<Args>>(info[I])...); };
  try {
    if constexpr (std::is_void_v<decltype(call())>) return call(), Napi::Value();
    else return toJs(info.Env(), call());
  } catch (const Failure& failure) {
    auto error = Napi::Error::New(info.Env(), failure.what());
    error.Set("library", failure.library);
    error.Set("status", double(failure.status));
    throw error;
  }
}

template <class Function, class Result, class... Args>
Napi::Function wrap(Napi::Env env, Function function, Result (Function::*)(Napi::Env, Args...) const) {
  return Napi::Function::New(env, [function](const Napi::CallbackInfo& info) {
    return invoke<Function, Args...>(function, info, std::index_sequence_for<Args...>{});
  });
}

// `function` is a lambda whose first parameter is the environment.
template <class Function>
void define(Napi::Object exports, const char* name, Function function) {
  exports.Set(name, wrap(exports.Env(), function, &Function::operator()));
}

template <class T = void>
T* dataOf(Napi::Value typedArray) {
  void* data = nullptr;
  const auto status = napi_get_typedarray_info(typedArray.Env(), typedArray, nullptr, nullptr, &data, nullptr, nullptr);
  if (status != napi_ok) throw std::invalid_argument("expected a typed array");
  return static_cast<T*>(data);
}

}  // namespace binding
