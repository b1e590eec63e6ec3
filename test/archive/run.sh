#!/bin/sh
# run.sh [tests|bench] [OUTDIR]: checks Cupola on this machine's GPU, and writes OUTDIR/report.md.
here=$(dirname "$(readlink -f "$0")")
exec "$here/node" "$here/test/archive/check.js" "$@"
