"""A small convolutional encoder."""

from torch import Tensor, nn
from torch.nn import functional

from kinlens.learning.background import cap_background
from kinlens.learning.layers import Residual, convolution

SIZE = 64


class Compact(nn.Module):
    """From a colour face to a kin vector and an identity vector."""

    def __init__(self, kin_size: int = 256, identity_size: int = 128, dropout: float = 0.0) -> None:
        super().__init__()
        self.sizes = [kin_size, identity_size]
        self.layers = nn.Sequential(
            convolution(3, 32, stride=2),
            convolution(32, 64, stride=2),
            Residual(64),
            convolution(64, 128, stride=2),
            Residual(128),
            convolution(128, 256, stride=2),
            Residual(256),
            nn.Flatten(),
            nn.Dropout(dropout),
            nn.Linear(256 * (SIZE // 16) ** 2, sum(self.sizes), bias=False),
        )

    def forward(self, faces: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.layers(faces).float()
        if not self.training:  # a second look, in the mirror, evens out pose and light
            outputs = outputs + self.layers(faces.flip(3))
        kin, identity = outputs.split(self.sizes, dim=1)
        return cap_background(kin), functional.normalize(identity)
