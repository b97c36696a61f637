"""Simulated responses for `kinlens study analyze`, and a check of its intervals and tests.

python experiments/study_simulate.py table > simulated.csv
python experiments/study_simulate.py check --participants 60 --trials 20
"""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import typer
from scipy.special import ndtr

from kinlens.faces.regions import REGIONS
from kinlens.relations import PAPER_RELATIONS
from kinlens.study.analysis import analyze
from kinlens.study.responses import read_responses
from kinlens.tables import to_csv, write_table

# Table II's d' for each of REGIONS. Nothing else has any effect on the simulated answers.
SENSITIVITY = np.array([0.4531, 0.3466, 0.4212, 0.2772, 0.1656])
CRITERION = 0.55
# How much people differ in both, as a standard deviation.
SPREAD = 0.5

app = typer.Typer()


def simulate(participants: int, trials: int, rng: np.random.Generator) -> dict[str, Any]:
    who = np.repeat(np.arange(participants), trials)
    region = np.arange(len(who)) % len(REGIONS)
    is_kin = rng.random(len(who)) < 0.5
    sensitivity = SENSITIVITY[region] + rng.normal(0, SPREAD, participants)[who]
    criterion = rng.normal(CRITERION, SPREAD, participants)[who]
    return {
        "participant": [f"simulated-{number}" for number in who],
        "gender": np.where(who % 2, "female", "male"),
        "age": rng.integers(18, 66, participants)[who],
        "relation": rng.choice(PAPER_RELATIONS, len(who)),
        "region": np.array(REGIONS)[region],
        "familiar": rng.random(len(who)) < 0.1,
        "is_kin": is_kin,
        "said_kin": rng.random(len(who)) < ndtr(sensitivity * (is_kin - 0.5) - criterion),
    }


def true_d_prime(region: str) -> float:
    """Pooling people who differ adds their variance to the noise, which shrinks d'."""
    return SENSITIVITY[REGIONS.index(region)] / np.sqrt(1 + SPREAD**2 * (1 + 0.5**2))


@app.command()
def table(participants: int = 479, trials: int = 5, seed: int = 0) -> None:
    """Print one simulated study as CSV."""
    typer.echo(to_csv(simulate(participants, trials, np.random.default_rng(seed))), nl=False)


@app.command()
def check(participants: int = 479, trials: int = 5, studies: int = 400) -> None:
    """How often intervals hold the truth, and how often tests find a gender effect of nothing."""
    covered, papers, resampled = [], [], []
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "simulated.csv")
        for _ in range(studies):
            columns = simulate(participants, trials, rng)
            del columns["age"], columns["relation"], columns["familiar"]
            write_table(path, columns)
            result = analyze(read_responses(path))
            for group in result.groups:
                if group.factor == "region" and (ends := group.d_prime_interval):
                    covered.append(ends[0] <= true_d_prime(group.level) <= ends[1])
            test = next(test for test in result.comparisons if test.factor == "gender")
            papers.append(test.p is not None and test.p < 0.05)
            resampled.append(test.p_holm is not None and test.p_holm < 0.05)
    typer.echo(f"95% intervals of a region's d' that hold the truth: {np.mean(covered):.1%}")
    typer.echo(f"False findings at p < 0.05, the paper's z-test of d': {np.mean(papers):.1%}")
    typer.echo(f"False findings at p < 0.05, resampled: {np.mean(resampled):.1%}")


if __name__ == "__main__":
    app()
