"""From labelled data to a queue of its likeliest mistakes."""
