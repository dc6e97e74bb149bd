"""One thin file per command. Each imports its heavy modules when it runs."""
