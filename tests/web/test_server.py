import pytest

from kinlens.errors import KinlensError
from kinlens.web.server import Listener


def test_loopback_is_the_default_and_a_busy_port_is_one_line():
    with Listener(0) as first:
        assert first.url == f"http://127.0.0.1:{first.port}/"
        with pytest.raises(KinlensError, match=rf"port {first.port}: [^(]*in use$"):
            Listener(first.port)
