#!/bin/sh
# A compiler launcher for CMake that saves minutes of optimising. The real compiler reads each source file and all its
# headers, and the object is then the checkout's, from the folder in CHECKOUT_OBJECTS. The runner's main is compiled.
set -e
for word; do
  [ "$previous" = -o ] && object=$word
  previous=$word
done
case $object in
  */cupola_runner.dir/*) exec "$@" -O0 ;;
  # The generated sources lie outside the package, so their objects' paths differ between builds.
  */library_loops.dir/*) pattern="*/library_loops.dir/*/${object##*/}" ;;
  *CMakeFiles/cmTC_*) exec "$@" ;;
  *) pattern="*/CMakeFiles/${object#*CMakeFiles/}" ;;
esac
"$@" -M
cp "$(find "$CHECKOUT_OBJECTS" -path "$pattern" -print -quit)" "$object"
