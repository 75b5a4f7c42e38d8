"""The tables, figures and sentences of a reliability result."""
