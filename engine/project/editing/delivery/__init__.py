"""The edit that puts a vendor's whole delivery into a project, and its preview."""
