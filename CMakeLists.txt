# cmake-js reads package.json from this folder. `cupola setup` runs it.
cmake_minimum_required(VERSION 3.18)
project(cupola CXX)
add_subdirectory(native)
