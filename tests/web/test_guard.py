import pytest
from fastapi.testclient import TestClient

from kinlens.web.guard import LOOPBACK, SECURITY_HEADERS, Audience
from kinlens.web.site import new_site

NAMED = Audience(names=["Study.example"])


def client(audience=LOOPBACK):
    """Calls the app in this process: the hosts below are only header values."""
    app = new_site(100, audience)
    app.api_route("/", methods=["GET", "POST"])(lambda: "hello")
    return TestClient(app, base_url="http://127.0.0.1:8001")


@pytest.mark.parametrize(
    ("audience", "host", "status"),
    [
        (LOOPBACK, "LocalHost:8001", 200),
        (LOOPBACK, "[::1]:8001", 200),
        (LOOPBACK, "127.0.0.1.example", 400),
        (LOOPBACK, "192.0.2.1", 400),
        (LOOPBACK, "[", 400),
        (Audience(network=True), "192.0.2.1:8001", 200),
        (Audience(network=True), "other.example", 400),
        (NAMED, "study.example", 200),
    ],
)
def test_host(audience, host, status):
    assert client(audience).get("/", headers={"host": host}).status_code == status


@pytest.mark.parametrize(
    ("audience", "origin", "status"),
    [
        (LOOPBACK, "http://127.0.0.1:8001", 200),
        (LOOPBACK, "http://127.0.0.1:9000", 403),
        (LOOPBACK, "null", 403),
        (NAMED, "https://study.example", 200),
        (NAMED, "https://other.example", 403),
    ],
)
def test_origin(audience, origin, status):
    assert client(audience).post("/", headers={"origin": origin}).status_code == status


@pytest.mark.parametrize(
    ("body", "status"), [(b"x" * 100, 200), (b"x" * 101, 413), (iter([b"x"]), 411)]
)
def test_size_of_the_body(body, status):
    assert client().post("/", content=body).status_code == status


@pytest.mark.parametrize("path", ["/", "/static/style.css", "/missing"])
def test_every_response_has_the_security_headers(path):
    headers = client().get(path).headers
    assert {name: headers[name] for name in SECURITY_HEADERS} == SECURITY_HEADERS
