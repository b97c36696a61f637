"""The verdict for a pair or a trio."""

from kinlens.evidence.subject import SeveralFacesError, Subject, find_subject
from kinlens.evidence.verdict import Evidence, TrioEvidence, trio, verify, weigh, weigh_trio

__all__ = [
    "Evidence",
    "SeveralFacesError",
    "Subject",
    "TrioEvidence",
    "find_subject",
    "trio",
    "verify",
    "weigh",
    "weigh_trio",
]
