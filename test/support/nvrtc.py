"""Compiles a JSON list of [source, options] with the NVRTC in a folder, and prints each one's [log, PTX]."""

import ctypes
import json
import sys

folder = sys.argv[1]
ctypes.CDLL(f"{folder}/libnvrtc-builtins.so.13.0")
nvrtc = ctypes.CDLL(f"{folder}/libnvrtc.so.13")


def text_of(program, part):
    size = ctypes.c_size_t()
    getattr(nvrtc, f"nvrtcGet{part}Size")(program, ctypes.byref(size))
    text = ctypes.create_string_buffer(size.value)
    getattr(nvrtc, f"nvrtcGet{part}")(program, text)
    return text.value.decode()


def compile_verbosely(source, options):
    program = ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"kernel.cu", 0, None, None)
    words = [word.encode() for word in [*options, "--ptxas-options=-v"]]
    if nvrtc.nvrtcCompileProgram(program, len(words), (ctypes.c_char_p * len(words))(*words)):
        sys.exit(text_of(program, "ProgramLog"))
    result = [text_of(program, "ProgramLog"), text_of(program, "PTX")]
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return result


json.dump([compile_verbosely(*job) for job in json.load(sys.stdin)], sys.stdout)
