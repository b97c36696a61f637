"""Training an encoder with labels: relatives and photos of one person close, the rest apart."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from kinlens.arrays import Floats, Ints, Pixels, Vectors, batches
from kinlens.learning.augment import augment
from kinlens.learning.corpus import Corpus
from kinlens.learning.run import Run, optimise
from kinlens.learning.settings import Contrastive
from kinlens.learning.trials import links_in, tuning_pairs
from kinlens.scores.rates import auc

Prepare = Callable[[Pixels], Floats]
PICTURES_A_FAMILY = 4


def contrastive_loss(similarity: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
    """InfoNCE: each positive, by its weight, against all the negatives of its row."""
    rivals = similarity.masked_fill(~negative, -1e4).logsumexp(dim=1, keepdim=True)
    return (functional.softplus(rivals - similarity) * positive).sum() / positive.sum().clamp(1e-6)


class Sampler:
    """Batches in which no large family or much-photographed person dominates."""

    def __init__(self, corpus: Corpus, settings: Contrastive) -> None:
        self._data, self._settings = corpus.data, settings
        data, usable = corpus.data, corpus.rows("fit")
        links = links_in(data, "fit")
        ends = np.array([(link.a, link.b) for link in links]).T
        signs = [1 if link.is_blood else -1 for link in links]
        ties = sparse.csr_array((signs, ends), shape=(len(data.people),) * 2)
        self._ties = ties + ties.T
        members: dict[str, list[int]] = defaultdict(list)
        for row in usable:
            members[data.family_of[row] or str(row)].append(row)
        with_kin = {data.people[link.a].family for link in links}
        self._families = [np.array(rows) for name, rows in members.items() if name in with_kin]
        self._loners = [np.array(rows) for name, rows in members.items() if name not in with_kin]
        self._chance = np.bincount(data.person_of)[data.person_of] ** -0.5

    def draw(self, rng: np.random.Generator) -> Ints:
        families = self._from(self._families, self._settings.families, PICTURES_A_FAMILY, rng)
        return np.concatenate(
            families + self._from(self._loners, self._settings.identities, 2, rng)
        )

    def labels(self, rows: Ints) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """For all pairs: kin, one person, unrelated, and two people.

        Faces of one photograph are no positives. Within a family only ties by marriage are
        unrelated, since the rest may be cousins.
        """
        person, source = self._data.person_of[rows], self._data.source_of[rows]
        family, ties = self._data.family_of[rows], self._ties[person][:, person].toarray()
        apart, same = source[:, None] != source, person[:, None] == person
        unrelated = (family[:, None] != family) | (ties < 0)
        kin, one, unrelated_, two = map(
            torch.as_tensor, ((ties > 0) & apart, same & apart, unrelated, ~same)
        )
        return kin, one, unrelated_, two

    def _from(
        self, groups: list[Ints], count: int, each: int, rng: np.random.Generator
    ) -> list[Ints]:
        sizes = np.array([len(group) for group in groups])
        chosen = _weighted(np.arange(len(groups)), sizes.clip(max=100) ** 0.7, count, rng)
        return [_weighted(groups[g], self._chance[groups[g]], each, rng) for g in chosen]


def _weighted(items: Ints, weights: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Up to `count` different items, in proportion to their weights."""
    return items[np.argsort(rng.exponential(size=len(items)) / weights)[:count]]


def kin_vectors(network: nn.Module, prepare: Prepare, corpus: Corpus, rows: Ints) -> Tensor:
    device = next(network.parameters()).device
    inputs = (torch.as_tensor(prepare(corpus.crops[block])) for block in batches(rows, 256))
    with torch.no_grad():
        return torch.cat([network(block.to(device))[0].cpu() for block in inputs])


def train_encoder(
    run: Run,
    network: nn.Module,
    prepare: Prepare,
    corpus: Corpus,
    settings: Contrastive,
    steps: int,
    teacher: Vectors | None = None,
) -> None:
    """`network` gives (kin,) or (kin, identity). It is left at its best on the tuning families."""
    sampler = Sampler(corpus, settings)
    tuning = tuning_pairs(corpus.data, "tune", run.seeded("tuning pairs"))
    tuning_rows, places = np.unique(tuning.firsts(), return_inverse=True)

    def batch_loss(rng: np.random.Generator) -> Tensor:
        rows = sampler.draw(rng)
        faces = torch.as_tensor(prepare(augment(corpus.crops[rows], rng)), device=run.device)
        kin, same, unrelated, different = (each.to(run.device) for each in sampler.labels(rows))
        goals = [(kin + settings.same_person * same, unrelated), (same.float(), different)]
        loss, outputs = torch.zeros((), device=run.device), network(faces)
        for vectors, goal in zip(outputs, goals, strict=False):
            loss += contrastive_loss((vectors @ vectors.T).float() / settings.temperature, *goal)
        if teacher:
            for vectors, targets in zip(outputs, vars(teacher[rows]).values(), strict=False):
                agreement = (vectors * torch.as_tensor(targets, device=run.device)).sum(dim=1)
                loss += settings.teacher_weight * (1 - agreement.mean())
        return loss

    def score() -> float:
        a, b = kin_vectors(network, prepare, corpus, tuning_rows).numpy()[places]
        return auc(np.einsum("ij,ij->i", a, b), tuning.kin)

    optimise(
        run,
        "contrastive",
        network,
        batch_loss,
        steps=steps,
        rate=settings.rate,
        decay=settings.weight_decay,
        score=score,
    )
