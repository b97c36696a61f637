"""How strongly do faces suggest that people are blood relatives?"""
