"""Read-only access tokens from one named credentials file. Nothing is discovered, and no token is stored."""

import json
import os
import threading
from functools import partial
from pathlib import Path
from typing import Any

from google.auth.exceptions import GoogleAuthError, TransportError
from google.auth.transport.requests import Request
from google.oauth2 import credentials, service_account

from queryworth.errors import InputError
from queryworth.remedies import Remedy
from queryworth.sources.services.connection import TIMEOUT, Busy, Connection, Stop, require_private

_SCOPES = ["https://www.googleapis.com/auth/webmasters.readonly"]
_TOKEN_ADDRESS = "https://oauth2.googleapis.com/token"
_KINDS = "a service account's key, the secrets of a desktop OAuth client, or an authorised user's file"
_SECRETS = ("client_secret", "refresh_token", "private_key")
_SECONDS_TO_SIGN_IN = 300


class GoogleLogin:
    """`who` is the account to which a property must be shared."""

    def __init__(self, file: str | os.PathLike[str] | None, connection: Connection) -> None:
        info = _read(file or os.environ.get("GOOGLE_APPLICATION_CREDENTIALS"))
        self._connection, self._lock = connection, threading.Lock()
        try:
            client = info.get("installed", info)
            connection.secrets += [str(client[name]) for name in _SECRETS if name in client]
            self._credentials = _credentials(info, client)
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError, GoogleAuthError):
            raise InputError(f"The credentials file is not {_KINDS}. Download it again from Google Cloud.") from None
        self.who = str(info.get("client_email", "this Google account"))

    def authorization(self, rejected: str | None = None) -> str:
        """The header's value, renewed if it has expired or is the one that was `rejected`."""
        with self._lock:
            if not self._credentials.valid or rejected == f"Bearer {self._credentials.token}":
                self._refresh()
            token = str(self._credentials.token)
            if token not in self._connection.secrets:
                self._connection.secrets.append(token)
            return f"Bearer {token}"

    def _refresh(self) -> None:
        # Not through AuthorizedSession, which also calls a Google IAM service in the background.
        try:
            self._credentials.refresh(partial(Request(), timeout=TIMEOUT, allow_redirects=False))
        except TransportError:
            raise Busy(Stop("Google's sign-in service cannot be reached. Check the network and any proxy.")) from None
        except (GoogleAuthError, ValueError, TypeError, AttributeError) as error:
            said = self._connection.quoting("signing in", str(next(iter(error.args), "")))
            raise Stop(
                f"{said} Check that the credentials have not been revoked, and that the clock is right."
            ) from None


def _read(file: str | os.PathLike[str] | None) -> Any:
    if not file:
        remedies = Remedy("give its file", "credentials"), Remedy("set GOOGLE_APPLICATION_CREDENTIALS to its path")
        raise InputError(f"Search Console needs {_KINDS}.", *remedies)
    # Neither error repeats the path, in case the key itself was given in its place.
    try:
        return json.loads(Path(file).expanduser().read_bytes())
    except OSError as error:
        raise InputError(f"Cannot open the credentials file: {error.strerror}. Give its path.") from None
    except ValueError:
        raise InputError(f"The credentials file is not JSON. It must be {_KINDS}.") from None


def _credentials(info: Any, client: Any) -> Any:
    token_address = require_private(client.get("token_uri", _TOKEN_ADDRESS), "The credentials file's token_uri")
    if "installed" in info:
        return _sign_in(info)
    if info.get("type") == "service_account":
        return service_account.Credentials.from_service_account_info(info, scopes=_SCOPES)  # type: ignore[no-untyped-call]
    fields = {name: info[name] for name in ("refresh_token", "client_id", "client_secret")}
    return credentials.Credentials(None, token_uri=token_address, scopes=_SCOPES, **fields)  # type: ignore[no-untyped-call]


def _sign_in(client_secrets: Any) -> Any:
    """Asks for consent in the browser."""
    from webbrowser import Error as NoBrowserError

    from google_auth_oauthlib.flow import InstalledAppFlow
    from oauthlib.oauth2 import OAuth2Error

    flow = InstalledAppFlow.from_client_config(client_secrets, _SCOPES)
    try:
        return flow.run_local_server(host="127.0.0.1", port=0, timeout_seconds=_SECONDS_TO_SIGN_IN)
    except NoBrowserError:
        raise InputError("Signing in needs a browser. Without one, use a service account's key.") from None
    # The library's time-out is an AttributeError, and a change of scope is a Warning.
    except (OAuth2Error, OSError, AttributeError, Warning):
        raise InputError("Signing in to Google was refused or not finished. Run the pull again.") from None
