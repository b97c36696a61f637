import cv2
import numpy as np

from kinlens.faces.yunet import YUNET, YuNet


def test_the_edited_sface_agrees_with_opencv_on_the_published_file(sface, people):
    crop = sface.find_faces(people[0])[0].crop
    reference = cv2.dnn.readNet(str(sface.backbone.path))
    reference.setInput(cv2.dnn.blobFromImage(crop), "data")
    expected = reference.forward()[0]
    found = sface.backbone(crop[None])[0, :128]
    np.testing.assert_allclose(found, expected / np.linalg.norm(expected), atol=1e-3)


def test_our_decoding_of_yunet_agrees_with_opencv(sface, people):
    pixels = np.asarray(people[1])[:, :224]
    reference = cv2.FaceDetectorYN.create(str(YUNET.path), "", (224, 256), 0.7)
    (expected,) = reference.detect(np.ascontiguousarray(pixels[..., ::-1]))[1]
    (found,) = YuNet()._run(pixels, 0.7)
    np.testing.assert_allclose([*found.box, *found.landmarks.flat, found.score], expected, atol=0.1)
