"""Drivers as source code, ONNX models and pages.

`lapcraft.export` names both this package and the public function, so the package is callable.
"""

import sys
from types import ModuleType
from typing import Any


class _Callable(ModuleType):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        from lapcraft.export.targets import export

        return export(*arguments, **options)


sys.modules[__name__].__class__ = _Callable
