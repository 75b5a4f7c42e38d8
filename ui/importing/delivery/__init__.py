"""The dialog that imports a vendor's files whole."""
