"""From word vectors to tag scores: flows, transmission and their losses."""
