"""The plain way to index photos: opencv_loop.py YUNET SFACE FOLDER. Prints the number of faces."""

import sys
from pathlib import Path

import cv2

SIDE, LEAST_SCORE = 640, 0.7


def main(yunet: str, sface: str, folder: str) -> None:
    detector = cv2.FaceDetectorYN.create(yunet, "", (SIDE, SIDE), LEAST_SCORE)
    recogniser = cv2.FaceRecognizerSF.create(sface, "")
    vectors = []
    for path in sorted(Path(folder).iterdir()):
        if (image := cv2.imread(str(path))) is None:
            continue
        factor = min(SIDE / max(image.shape[:2]), 1)
        small = cv2.resize(image, None, fx=factor, fy=factor) if factor < 1 else image
        detector.setInputSize(small.shape[1::-1])
        faces = detector.detect(small)[1]
        for face in () if faces is None else faces:
            vectors.append(recogniser.feature(recogniser.alignCrop(image, face / factor)))
    print(len(vectors))


if __name__ == "__main__":
    main(*sys.argv[1:])
