import json
import os
import socket

import pytest
from cryptography.hazmat.primitives import serialization as keys
from cryptography.hazmat.primitives.asymmetric import rsa
from services import servers

from queryworth.sources.services.connection import Connection


@pytest.fixture(scope="session")
def key_pair():
    key = rsa.generate_private_key(65537, 2048)
    private = key.private_bytes(keys.Encoding.PEM, keys.PrivateFormat.PKCS8, keys.NoEncryption())
    return private.decode(), key.public_key().public_bytes(keys.Encoding.PEM, keys.PublicFormat.SubjectPublicKeyInfo)


@pytest.fixture(autouse=True)
def services(key_pair, tmp_path, monkeypatch):
    """Every service is a server on this machine, every key is made up, and no other host can be looked up."""
    started = {
        "SEARCH_CONSOLE": servers.Google(key_pair[1]),
        "DATAFORSEO": servers.DataForSeo(),
        "SERPAPI": servers.SerpApi(),
    }
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name, server in started.items():
        monkeypatch.setenv(f"QUERYWORTH_{name}_URL", server.url)
    account = {"type": "service_account", "client_email": "reader@project.example", "private_key": key_pair[0]}
    (tmp_path / "account.json").write_text(
        json.dumps(account | {"token_uri": f"{started['SEARCH_CONSOLE'].url}/token"})
    )
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "account.json"))
    monkeypatch.setenv("DATAFORSEO_LOGIN", servers.LOGIN)
    monkeypatch.setenv("DATAFORSEO_PASSWORD", servers.PASSWORD)
    monkeypatch.setenv("SERPAPI_API_KEY", servers.API_KEY)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.chdir(tmp_path)

    strangers, look_up = [], socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        if host != "127.0.0.1":
            strangers.append(host)
            raise socket.gaierror("Tests stay on this machine.")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    yield started
    for server in started.values():
        server.shutdown()
        server.server_close()
    assert not strangers


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that would have been waited."""
    seconds = []
    monkeypatch.setattr(Connection, "pause", lambda self, wait, reason: seconds.append(wait))
    return seconds


@pytest.fixture
def google(services):
    return services["SEARCH_CONSOLE"]


@pytest.fixture
def dataforseo(services):
    return services["DATAFORSEO"]


@pytest.fixture
def serpapi(services):
    return services["SERPAPI"]
