"""Form assembly: building parallel forms from the bank. The search itself is in `engine.assembly.forms`."""
