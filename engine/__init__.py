"""Cutline's calculations, files and reports. Nothing here imports Qt."""

import os

__version__ = "0.2.0"

# Our matrices are small, and BLAS's own threads would only compete with ours and round differently from one computer to
# the next. NumPy reads this as it loads, so every entry point imports this package first.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
