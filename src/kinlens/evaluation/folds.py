"""Dealing whole families into folds."""

import numpy as np

from kinlens.arrays import Ints, Strings

FOLDS = 5


def balanced_folds(families: Strings, relations: Strings, random: np.random.Generator) -> Ints:
    """A fold for each pair, one to a family, that spreads every relation as evenly as it can.

    The largest families go first, each to the fold that has least of the relations it brings.
    """
    family, relation = (np.unique(names, return_inverse=True)[1] for names in (families, relations))
    counts = np.zeros((family.max() + 1, relation.max() + 1))
    np.add.at(counts, (family, relation), 1)
    shares = counts / counts.sum(axis=0)
    load = np.zeros((FOLDS, shares.shape[1]))
    members = np.zeros(FOLDS, dtype=int)
    fold_of = np.zeros(len(counts), dtype=int)
    for index in np.lexsort((random.random(len(counts)), -counts.sum(axis=1))):
        # A fold needs two families before it can have a non-kin pair.
        fold = np.lexsort((members, load @ shares[index], members >= 2))[0]
        load[fold] += shares[index]
        members[fold] += 1
        fold_of[index] = fold
    return fold_of[family]


def family_blocks(families: Strings, random: np.random.Generator) -> Ints:
    """Folds for a fixed list, whose non-kin pairs join any two families.

    Families go into `FOLDS` groups, and each two groups make a fold, which leaves the other
    groups to fit on. A pair within one group takes a second group at random. Otherwise kin pairs
    would have folds of their own, and the fold alone would give the answer away.
    """
    names, codes = np.unique(families, return_inverse=True)
    first, second = (random.permutation(len(names)) % FOLDS)[codes.reshape(-1, 2)].T
    any_other = (first + random.integers(1, FOLDS, len(first))) % FOLDS
    second = np.where(first == second, any_other, second)
    block = np.minimum(first, second) * FOLDS + np.maximum(first, second)
    return np.unique(block, return_inverse=True)[1]
