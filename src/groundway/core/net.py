"""Every request to a map, population, geocoding or routing service goes through here."""

import ipaddress
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from groundway.core.errors import ServiceError
from groundway.core.files import atomic_path, cache_folder
from groundway.core.progress import Progress, counter, silent

if TYPE_CHECKING:
    import httpx

# Overpass and Nominatim refuse stock user agents.
USER_AGENT = "groundway/0.1 (OpenStreetMap toolkit)"


def is_offline() -> bool:
    return os.environ.get("GROUNDWAY_OFFLINE", "").strip().lower() not in ("", "0", "false", "no")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def ensure_allowed(url: str, service: str, remedy: str = "") -> None:
    """Raise if groundway is offline and `url` is beyond this machine."""
    try:
        host = urlsplit(url).hostname
    except ValueError as error:
        raise ServiceError(f"The address of {service} is not a URL: {error}.") from error
    if is_offline() and not is_loopback(host):
        cause = f"groundway is offline (GROUNDWAY_OFFLINE is set), so it won't contact {service} at {host}."
        raise ServiceError(f"{cause} {remedy}".strip())


@contextmanager
def _client(service: str, url: str, remedy: str, timeout_s: float) -> Iterator["httpx.Client"]:
    import httpx

    ensure_allowed(url, service, remedy)
    # The hook sees redirects too, so a local server can't send an offline client elsewhere.
    hooks = {"request": [lambda request: ensure_allowed(str(request.url), service, remedy)]}
    try:
        with httpx.Client(
            headers={"User-Agent": USER_AGENT},
            timeout=httpx.Timeout(timeout_s, connect=15),
            follow_redirects=True,
            event_hooks=hooks,
        ) as client:
            yield client
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = str(error) or type(error).__name__
        raise ServiceError(f"Can't reach {service} at {urlsplit(url).hostname}: {cause}. {remedy}".strip()) from error


def request(
    method: str, url: str, *, service: str, remedy: str = "", timeout_s: float = 60, **options: Any
) -> "httpx.Response":
    """One reply, of any status. `options` are httpx's: params, data, json, headers."""
    with _client(service, url, remedy, timeout_s) as client:
        return client.request(method, url, **options)


@contextmanager
def paced(service: str, pause_s: float) -> Iterator[None]:
    """One request at a time among this user's processes, each at least `pause_s` after the last, as policies ask."""
    from filelock import FileLock

    stamp = cache_folder("pacing") / service
    with FileLock(f"{stamp}.lock"):
        if stamp.exists():
            time.sleep(min(max(stamp.stat().st_mtime + pause_s - time.time(), 0), pause_s))
        try:
            yield
        finally:
            stamp.touch()


def download(
    url: str,
    target: Path,
    *,
    service: str,
    remedy: str = "",
    progress: Progress = silent,
    verify: Callable[[Path], None] | None = None,
) -> bool:
    """Save `url` as `target`, whole or not at all. False if the server has no such file.

    `verify` may raise to reject the download.
    """
    with _client(service, url, remedy, 120) as client, client.stream("GET", url) as reply:
        if reply.status_code == 404:
            return False
        if reply.status_code != 200:
            raise ServiceError(f"{service} answered HTTP {reply.status_code}. {remedy or 'Try again later.'}")
        count = counter(progress, f"MB from {service}", int(reply.headers.get("content-length", 0)) // 10**6 or None)
        with atomic_path(target) as scratch:
            with scratch.open("wb") as file:
                for chunk in reply.iter_bytes(1 << 20):
                    file.write(chunk)
                    count(reply.num_bytes_downloaded // 10**6)
            if verify:
                verify(scratch)
    return True
