"""The fields of a reliability analysis. Its results are pages of the Cut Scores tab."""
