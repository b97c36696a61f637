"""Kinship as a soft biometric: boost any face matcher with scores against relatives' photos."""

from kinlens.boosting.fusion import PLRFusion, SVMFusion, load_fusion

__all__ = ["PLRFusion", "SVMFusion", "load_fusion"]
