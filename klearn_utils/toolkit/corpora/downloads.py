"""Pinned, checksummed, cached downloads."""

import json
import logging
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import pooch

from klearn_utils._support.errors import UnavailableError
from klearn_utils._support.storage import RESOURCES, cache_folder

HOST = "https://raw.githubusercontent.com"
RETRIES = 2  # pooch waits one second, then two
RECORDS: dict[str, Any] = json.loads((RESOURCES / "sources.json").read_text(encoding="utf-8"))
SOURCES = {name: record for name, record in RECORDS.items() if "files" in record}

pooch.get_logger().setLevel(logging.WARNING)


def fetch(source: str) -> list[Path]:
    """The local copies of a source's files, downloaded first if need be."""
    pin = SOURCES[source]
    return [
        _fetch_file(source, f"{pin['repo']}/{pin['commit']}/{path}", sha256)
        for path, sha256 in pin["files"].items()
    ]


def _fetch_file(source: str, address: str, sha256: str) -> Path:
    host = os.environ.get("KLEARN_MIRROR") or HOST
    name = address.rpartition("/")[2]
    folder = cache_folder() / "downloads" / source

    is_remote = host.startswith(("http://", "https://"))
    store = pooch.Pooch(
        folder, "", {name: sha256}, {name: f"{host.rstrip('/')}/{address}"}, RETRIES * is_remote
    )

    def download(url: str, destination: str, _: object) -> None:
        if is_remote:
            pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=20)(url, destination, None)
        else:
            shutil.copyfile(Path(url.removeprefix("file://")).expanduser(), destination)

    try:
        folder.mkdir(parents=True, exist_ok=True)  # pooch's own mkdir races with a second run
        return Path(store.fetch(name, downloader=download))
    except OSError as error:  # the errors of requests are among these
        problem = f"could not be fetched from {host} ({type(error).__name__})"
    except ValueError:
        problem = f"came from {host} with the wrong checksum: it was cut off, or is another file"
    raise UnavailableError(
        f"{name} of {source} (SHA-256 {sha256}) {problem}. Nothing was cached. "
        "Try again, or set KLEARN_MIRROR to a folder or URL that holds the pinned files."
    )
