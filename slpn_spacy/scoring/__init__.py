"""Arrays in, numbers out: the lattice, candidates, measures, calibration and the promises."""
