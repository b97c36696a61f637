"""The family tree: what the user knows, and where the faces suggest that others fit."""
