# ruff: noqa: F821 - lit defines `config` and `lit_config`.
import os

import lit.formats

build, llvm, cuda = (lit_config.params[name] for name in ("build", "llvm", "cuda"))
plugin = f"{build}/lib/gridsplit/gridsplit-llvm22.so"

config.name = "gridsplit"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cl", ".cu", ".ll", ".test"]
config.test_exec_root = f"{build}/tests/lit"
config.environment["PATH"] = os.pathsep.join(
    [f"{build}/bin", llvm, f"{cuda}/bin", config.environment["PATH"]]
)
config.substitutions += [
    ("%explain", "gridsplit-cc --explain -ptx %s -o %t.ptx"),
    ("%opt", f"opt -load-pass-plugin {plugin}"),
    ("%plugin", plugin),
    ("%cuda", cuda),
]
