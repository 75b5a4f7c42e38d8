"""Multistage tests: panels of modules and routes, evaluated exactly by recursion."""
