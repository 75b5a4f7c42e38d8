"""Comparisons of forms, multistage panels and adaptive designs on the same simulees."""
