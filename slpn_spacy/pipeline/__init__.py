"""The spaCy side: the component, its models and their training."""
