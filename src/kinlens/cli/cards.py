"""A model's card, in words."""

from kinlens.models.card import ErrorRates, ModelCard


def describe_rates(rates: ErrorRates) -> str:
    return (
        f"On {rates.measured_on}, one photo each, it called {rates.unrelated_called_kin:.0%} of "
        f"unrelated pairs kin and {rates.kin_called_unrelated:.0%} of relatives unrelated; "
        f"it recognised {rates.kin_called_kin:.0%} of relatives."
    )


def describe_card(card: ModelCard, state: str = "ready") -> str:
    rates = card.error_rates
    lines = [
        f"{card.name} ({state})",
        card.description,
        f"AUC {rates.auc:.3f}, Cllr {rates.cllr:.3f}. {describe_rates(rates)}",
        *(f"Trained on {name}: {terms}" for name, terms in card.trained_on.items()),
        f"Licence: {card.licence}",
    ]
    return "\n  ".join(lines)
