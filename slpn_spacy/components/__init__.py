"""The spaCy side: the components, their models, their extensions and their saved form."""
