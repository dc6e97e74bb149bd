"""What people look at: the displaCy view, the tables and the report."""
