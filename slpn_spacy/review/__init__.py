"""From annotated rows to a queue for a person."""
