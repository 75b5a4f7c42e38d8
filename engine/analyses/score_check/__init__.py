"""The check of students' scores: rescoring their responses, and comparing the outcome with the vendor's file."""
