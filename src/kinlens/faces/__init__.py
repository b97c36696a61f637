"""From a photo to aligned faces and their regions."""
