"""The paper's human study (Section II): stimuli, responses and their analysis."""
