"""From labelled records to a finished pipeline."""
