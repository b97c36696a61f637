import dataclasses

import numpy as np
import pytest
from PIL import Image, ImageOps

import kinlens
from kinlens.errors import KinlensError, PhotoError
from kinlens.evidence import SeveralFacesError, find_subject
from kinlens.evidence.resemblance import PARTS, resemblance


def side_by_side(left, right):
    return np.hstack([ImageOps.pad(image, (256, 256)) for image in (left, right)])


def test_the_answer_is_the_same_in_either_order_and_from_any_source(shipped, people, tmp_path):
    people[1].save(tmp_path / "b.png")
    forward = kinlens.verify(*people, model=shipped)
    assert kinlens.verify(tmp_path / "b.png", [np.asarray(people[0])], model=shipped) == forward
    assert forward.model == shipped.name
    assert forward.verdict in ("inconclusive", "supports_unrelated")
    with pytest.raises(dataclasses.FrozenInstanceError):
        forward.log10_lr = 3


def test_the_prior_moves_the_probability_by_bayes_rule_and_not_the_ratio(people):
    even, rare = (kinlens.verify(*people, model="compact", prior=p) for p in (0.5, 0.01))
    assert rare.log10_lr == even.log10_lr
    assert rare.probability / (1 - rare.probability) == pytest.approx(10**even.log10_lr / 99)
    for prior in (0, 1, 50, float("nan")):
        with pytest.raises(KinlensError, match="prior"):
            kinlens.verify(*people, model="compact", prior=prior)


def test_one_person_twice_is_no_relative(shipped, people):
    mirrored = kinlens.verify(people[0], ImageOps.mirror(people[0]), model=shipped)
    assert mirrored.same_person is (True if shipped.calibration.same_person else None)
    assert kinlens.verify(people[0], people[0], model=shipped).verdict == "same_person"


def test_a_group_photo_needs_a_choice_and_counts_as_one_photograph(shipped, people):
    both = side_by_side(*people)
    with pytest.raises(SeveralFacesError, match=r"2 faces \(1 at .*--face-b"):
        kinlens.verify(people[0], both, model=shipped)
    with pytest.raises(PhotoError, match="no face 3"):
        kinlens.verify(both, people[0], model=shipped, face_a=3)
    together = kinlens.verify(both, both, model=shipped, face_a=1, face_b=2)
    apart = kinlens.verify(*people, model=shipped)
    assert (together.same_photo, apart.same_photo) == (True, False)
    assert together.log10_lr < apart.log10_lr


def test_a_dominant_face_is_taken_with_a_note(shipped, people):
    photo = Image.new("RGB", (512, 256))
    photo.paste(people[0].reduce(2), (0, 0))
    photo.paste(people[1], (256, 0))
    (note,) = find_subject(photo, shipped).notes
    assert "took face 2 of 2" in note


def test_no_face_and_a_tiny_face_get_no_verdict(shipped, people):
    with pytest.raises(PhotoError, match="no face found"):
        kinlens.verify(Image.new("RGB", (200, 200)), people[0], model=shipped)
    with pytest.raises(PhotoError, match="too small"):
        kinlens.verify(people[0].crop((70, 50, 190, 180)).reduce(6), people[1], model=shipped)


def test_a_folder_pools_its_photos_but_counts_copies_once(shipped, people, tmp_path):
    people[0].save(tmp_path / "a.png")
    people[0].resize((200, 200)).save(tmp_path / "a small.jpg")
    (tmp_path / "broken.jpg").write_text("no")
    copies = kinlens.verify(tmp_path, people[1], model=shipped)
    assert copies.photos == (1, 1)
    assert copies.log10_lr == pytest.approx(
        kinlens.verify(*people, model=shipped).log10_lr, abs=0.1
    )
    assert "broken.jpg" in copies.notes[0]
    ImageOps.mirror(people[0]).save(tmp_path / "another.png")
    assert kinlens.verify(tmp_path, people[1], model=shipped).photos == (2, 1)


def test_two_people_on_one_side_get_a_note(sface, people):
    assert "may not all show one person" in find_subject(people, sface).notes[0]
    assert find_subject([people[0], ImageOps.mirror(people[0])], sface).notes == ()


def test_the_claimed_relation_is_read_in_any_spelling_and_used(sface, people):
    unlike = ImageOps.grayscale(people[0]), people[1]
    sibling, grand = (
        kinlens.verify(*unlike, model=sface, relation=claim) for claim in ("Sisters", "gmgd")
    )
    assert (sibling.relation, grand.relation) == ("sibling", "grandparent")
    assert sibling.log10_lr != grand.log10_lr
    with pytest.raises(KinlensError, match="cousin"):
        kinlens.verify(*people, model=sface, relation="cousin")


def test_a_trio_joins_both_parents_and_notices_a_repeated_person(shipped, people):
    mirrored = ImageOps.mirror(people[1])
    result = kinlens.trio(people[1], mirrored, people[0], model=shipped)
    father, mother = (
        kinlens.verify(p, people[0], model=shipped, relation="parent")
        for p in (people[1], mirrored)
    )
    assert (result.father_log10_lr, result.mother_log10_lr) == (father.log10_lr, mother.log10_lr)
    assert result.score == pytest.approx((father.score + mother.score) / 2)
    assert kinlens.trio(*people, people[0], model=shipped).verdict == "same_person"


@pytest.mark.parametrize("part", ["eyes", "mouth and chin"])
def test_a_transplanted_part_gains_most_in_the_resemblance(sface, people, part):
    a, b = (sface.find_faces(person)[0].crop for person in people)
    before = resemblance(a, b, sface)
    after = resemblance(a, np.where(PARTS[part][..., None], a, b), sface)
    assert max(PARTS, key=lambda name: after[name] - before[name]) == part
