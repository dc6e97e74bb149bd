"""Arrays in, numbers out: decoding, the five measures, novelty and calibration."""
