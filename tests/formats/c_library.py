"""An exported model, compiled and called through ctypes."""

import ctypes
import math
import os
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import treeport as tp

needs_gcc = pytest.mark.skipif(
    not shutil.which("gcc") and not os.environ.get("CI"), reason="gcc is not installed"
)
STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]

QUICK = "-O0"  # Exports differ only in their tables, and other tests optimise the code.


class Compiled:
    def __init__(self, model, folder, level="-O2"):
        tp.save_model(model, folder / "my-model.c")
        subprocess.run(["gcc", *STRICT, level, "my-model.c", "-o", "m.so"], cwd=folder, check=True)
        self.library = ctypes.CDLL(str(folder / "m.so"))
        self.library.my_model_category.restype = ctypes.c_double

    def count(self, name):
        return ctypes.c_int.in_dll(self.library, f"my_model_{name}_count").value

    def texts(self, name, count):
        array = (ctypes.c_char_p * count).in_dll(self.library, f"my_model_{name}")
        return [text.decode() for text in array]

    def number(self, feature, cell):
        if isinstance(cell, str):
            return self.library.my_model_category(feature, cell.encode())
        return math.nan if pd.isna(cell) else cell

    def run(self, rows):
        classes = [*self.texts("classes", self.count("class")), None]
        scores, labels = np.empty((len(rows), self.count("score"))), []
        for row, own in zip(rows, scores, strict=True):
            x = np.array([self.number(*each) for each in enumerate(row)], dtype=float)
            self.library.my_model_scores(x.ctypes, own.ctypes)
            labels.append(classes[self.library.my_model_predict(x.ctypes)])
        return scores, labels
