"""Workflow steps that are not `slpn` commands. Run them from the project's folder."""
