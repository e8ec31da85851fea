"""The names that Python code reads without declaring them."""

import builtins

_OF_MODULES = "__builtins__ __class__ __file__ __module__ __path__ __qualname__"
_OF_PYTHON_2 = (
    "apply basestring buffer cmp execfile intern long raw_input reduce reload StandardError unichr unicode xrange"
)
# These depend on the interpreter's version, its platform, or how it was started.
_OF_SOME = "_ copyright credits display exit get_ipython help license PythonFinalizationError quit WindowsError"

BUILTINS = frozenset([*dir(builtins), *_OF_MODULES.split(), *_OF_PYTHON_2.split(), *_OF_SOME.split()])
