"""Statistics of plain arrays, which know nothing about item models or a project's tests."""
