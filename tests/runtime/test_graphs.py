import subprocess
import sys

import cv2
import numpy as np
import pytest
from onnx import helper, numpy_helper

from kinlens.arrays import unit
from kinlens.errors import ModelError
from kinlens.faces.yunet import YUNET, YuNet
from kinlens.files import sha256_of
from kinlens.models.backbone import SFACE, Backbone, BackboneSpec
from kinlens.runtime import large_network
from kinlens.runtime.network import WEIGHTS
from kinlens.runtime.threads import in_parallel


@pytest.mark.parametrize(("narrow", "least_cosine"), [(False, 0.99999), (True, 0.995)])
def test_the_edited_sface_agrees_with_opencv_on_the_published_file(
    sface, people, monkeypatch, narrow, least_cosine
):
    if not narrow:
        monkeypatch.setattr(large_network, "has_narrow_products", lambda: False)
    crop = sface.find_faces(people[0])[0].crop
    reference = cv2.dnn.readNet(str(sface.backbone.path))
    reference.setInput(cv2.dnn.blobFromImage(crop), "data")
    backbone = Backbone(SFACE, sface.backbone.path)
    assert backbone(crop[None])[0, :128] @ unit(reference.forward()[0]) > least_cosine


def test_threads_get_the_same_features_as_a_loop(sface):
    crops = np.random.default_rng(0).integers(256, size=(40, 1, 112, 112, 3), dtype=np.uint8)
    expected = [sface.backbone(crop) for crop in crops]
    np.testing.assert_array_equal(list(in_parallel(sface.backbone, crops)), expected)


def test_our_decoding_of_yunet_agrees_with_opencv(sface, people):
    pixels = np.asarray(people[1])[:, :224]
    reference = cv2.FaceDetectorYN.create(str(YUNET.path), "", (224, 256), 0.7)
    (expected,) = reference.detect(np.ascontiguousarray(pixels[..., ::-1]))[1]
    (found,) = YuNet()._run(pixels, 0.7)
    np.testing.assert_allclose([*found.box, *found.landmarks.flat, found.score], expected, atol=0.1)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_model_works_in_a_process_forked_while_it_loads(sface):
    script = """
import multiprocessing, numpy, kinlens
model = kinlens.load_model("sface")
def total(_):
    return model.encode(numpy.zeros((1, 112, 112, 3), "u1")).kin.sum()
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map(total, [0]) == [total(0)]
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 0


def test_a_network_that_takes_no_face_is_named():
    path = WEIGHTS / "aligner.onnx"
    with pytest.raises(ModelError, match=r"aligner\.onnx: expected a network"):
        Backbone(BackboneSpec(sha256=sha256_of(path)), path)(np.zeros((1, 112, 112, 3), np.uint8))


def test_a_tap_that_is_no_image_is_named(tmp_path):
    nodes = [
        helper.make_node("Flatten", ["face"], ["flat"]),
        helper.make_node("PRelu", ["flat", "slope"], ["bent"]),
        helper.make_node("Neg", ["bent"], ["vector"]),
    ]
    face, vector = ([helper.make_empty_tensor_value_info(name)] for name in ("face", "vector"))
    slope = numpy_helper.from_array(np.ones(1, np.float32), "slope")
    graph = helper.make_graph(nodes, "flat", face, vector, [slope])
    (path := tmp_path / "flat.onnx").write_bytes(helper.make_model(graph).SerializeToString())
    backbone = Backbone(BackboneSpec(sha256=sha256_of(path), taps=(1,)), path)
    with pytest.raises(ModelError, match=r"flat\.onnx: expected taps"):
        backbone(np.zeros((1, 112, 112, 3), np.uint8))
