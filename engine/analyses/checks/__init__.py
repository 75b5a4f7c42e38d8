"""What the checks of a vendor's work share. Each kind of check has a package of its own beside this one."""
