import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from kinlens.album.grouping import Grouping, group_faces
from kinlens.album.linkage import Clusters
from kinlens.arrays import unit

seeds = st.integers(0, 10**6)


def partition(labels):
    return {frozenset(np.flatnonzero(labels == label).tolist()) for label in set(labels)}


def blobs(seed, count, centres, size=16, spread=0.6):
    random = np.random.default_rng(seed)
    middles = random.normal(size=(centres, size))[random.integers(centres, size=count)]
    return unit(middles + spread * random.normal(size=(count, size)))


def average_linkage(vectors, threshold):
    return fcluster(linkage(vectors, "average", "cosine"), 1 - threshold, "distance")


@given(seeds, st.integers(2, 24), st.floats(0.1, 0.8))
def test_it_is_average_linkage(seed, count, threshold):
    vectors = blobs(seed, count, 4)
    labels = Clusters(vectors, np.zeros(count), np.arange(count)).agglomerate(threshold, -1)
    assert partition(labels) == partition(average_linkage(vectors, threshold))


def test_near_neighbours_are_enough_for_many_faces():
    vectors = blobs(0, 1500, 40, size=64)
    labels = group_faces(vectors, np.arange(1500), 0.5, settings=Grouping(usual_crowd=9))
    assert partition(labels) == partition(average_linkage(vectors, 0.5))


def test_bursts_of_one_person_join():
    burst = np.repeat(blobs(0, 3, 1, size=64, spread=0.3), 200, axis=0)
    assert len(set(group_faces(burst, np.arange(600), 0.5))) == 1


@given(seeds, st.integers(1, 60))
def test_photos_and_pins_are_respected(seed, count):
    random = np.random.default_rng(seed)
    photos = random.integers(count // 2 + 1, size=count)
    labels = group_faces(blobs(seed, count, 2), photos, 0.2)
    assert len(set(zip(labels, photos, strict=True))) == count

    kept = random.choice([0, 0, 1, 2, 3], count)
    labels = group_faces(blobs(seed, count, 2), np.arange(count), 0.2, kept, kept > 0)
    assert partition(labels[kept > 0]) == partition(kept[kept > 0])


def test_a_weak_model_must_be_surer():
    pair, photos = unit(np.array([[1, 0], [0.55, 0.835]])), np.arange(2)
    good, weak = (
        group_faces(pair, photos, 0.5, settings=Grouping.suited_to(x)) for x in (0.8, 0.3)
    )
    assert (len(set(good)), len(set(weak))) == (1, 2)
