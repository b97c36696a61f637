"""Evidence in plain words, for the terminal, the figure and the web app alike."""

from kinlens.evidence.verdict import Evidence
from kinlens.models.card import ErrorRates

CAUTION = "Faces are weak evidence of kinship. This is no paternity, immigration or forensic test."
STRONGER_FROM = 1.0


def headline(evidence: Evidence) -> str:
    if evidence.verdict == "same_person":
        who = "Two of these are" if len(evidence.photos) > 2 else "This is"
        return f"{who} probably the same person, or an identical twin."
    if evidence.verdict == "inconclusive":
        return "Inconclusive: the faces say little either way."
    strength = "moderate" if abs(evidence.log10_lr) >= STRONGER_FROM else "weak"
    claim = "related" if evidence.verdict == "supports_kin" else "unrelated"
    return f"The faces give {strength} support for these people being {claim}."


def describe_ratio(log10_lr: float) -> str:
    """
    >>> describe_ratio(-0.5)
    '3.2 times as likely among unrelated people as among relatives'
    """
    more, less = ("relatives", "unrelated people")[:: 1 if log10_lr >= 0 else -1]
    ratio = 10 ** abs(log10_lr)
    return f"{ratio:.{1 if ratio < 10 else 0}f} times as likely among {more} as among {less}"


def describe_update(evidence: Evidence) -> str:
    before, after = map(percent, (evidence.prior, evidence.probability))
    return f"If you gave kinship a chance of {before} before, give it {after} now."


def describe_rates(rates: ErrorRates) -> str:
    if not (rates.kin_called_kin or rates.unrelated_called_unrelated):
        return f"On {rates.measured_on}, one photo each was always too little for a verdict."
    return (
        f"On {rates.measured_on}, one photo each, it recognised {percent(rates.kin_called_kin)} of "
        f"relatives, and wrongly called {percent(rates.unrelated_called_kin)} of strangers related "
        f"and {percent(rates.kin_called_unrelated)} of relatives unrelated."
    )


def percent(share: float) -> str:
    """Never rounded to certainty.

    >>> percent(0.5), percent(0.0004), percent(0.9996)
    ('50%', '0.04%', 'over 99%')
    """
    if share > 0.99:
        return "over 99%"
    return f"{share:.0%}" if share >= 0.01 else f"{100 * share:.1g}%"
