"""Error rates and calibration, on plain arrays."""
