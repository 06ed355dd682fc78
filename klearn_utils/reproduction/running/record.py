"""A run's folder, and the manifest that says which notebook made each file there, and how."""

import hashlib
import json
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import Any

from filelock import FileLock, Timeout

from klearn_utils._support.errors import KLearnError
from klearn_utils._support.storage import write_text

MANIFEST, REPORT, INDEX = "manifest.json", "report.html", "figures/README.md"
EDITED = "its files were changed afterwards"


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def _files(folder: Path) -> dict[str, str]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): _sha256(path) for path in paths}


def _manifest(folder: Path) -> dict[str, Any]:
    """It is empty if there is none, or if a file of that name is not ours."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return manifest if all("files" in entry for entry in manifest["notebooks"].values()) else {}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}


def holds_corpora(folder: Path) -> bool:
    return bool(_manifest(folder).get("data", {}).get("corpora"))


def caveats(figures: Path) -> dict[str, str]:
    """By a file's name, what sets it apart from a plain run on today's data, as in "made with seed=5"."""
    entries = _manifest(figures.parent).get("notebooks", {}).values()
    return {Path(file).name: entry["caveat"] for entry in entries for file in entry["files"]}


def _is_edited(folder: Path, entry: dict[str, Any]) -> bool:
    return any(_sha256(folder / file) != sha256 for file, sha256 in entry["files"].items())


def note_edits(folder: Path) -> dict[str, Any]:
    """Mark the entries whose files have just changed. If there are any, return the new manifest."""
    manifest = _manifest(folder)
    entries = manifest.get("notebooks", {}).values()
    edited = [entry for entry in entries if EDITED not in entry["caveat"] and _is_edited(folder, entry)]
    if not edited:
        return {}
    for entry in edited:
        entry["caveat"] = "; ".join(filter(None, [entry["caveat"], EDITED]))
    write_text(folder / MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def without_folders(value: Any) -> Any:
    """An absolute path as its last part, since pages travel and the builder's folders are private."""
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value


class Record:
    """Each notebook writes to a folder of its own, from which its files and its entry land together."""

    def __init__(self, folder: Path, header: dict[str, Any]) -> None:
        self.folder, self.header = folder, header
        self.entries = self._earlier_entries()
        self._data = hashlib.sha256(json.dumps(header["data"], sort_keys=True).encode()).hexdigest()
        self._started, self._landing = time.perf_counter(), Lock()

    def _earlier_entries(self) -> dict[str, Any]:
        """What earlier runs left here, which --only adds to."""
        path = self.folder / MANIFEST
        if not path.exists():
            return {}
        try:
            earlier = json.loads(path.read_bytes())
            corpora, entries = list(earlier["data"]["corpora"]), dict(earlier["notebooks"])
            from_release_1 = not all("files" in entry for entry in entries.values())
        except (ValueError, KeyError, TypeError) as error:
            raise KLearnError(
                f"{path} is not a manifest of ours. Choose another --out, or delete it."
            ) from error
        if from_release_1:  # it does not say whose each file is
            aside = self.folder / f"release-1.0-{datetime.now(UTC):%Y%m%d-%H%M%S}"
            aside.mkdir()
            for name in ("figures", "notebooks", REPORT, MANIFEST):
                if (self.folder / name).exists():
                    (self.folder / name).rename(aside / name)
            print(f"The run that release 1.0 left here is now in {aside}.", file=sys.stderr)
            return {}
        if corpora and corpora != list(self.header["data"]["corpora"]):
            raise KLearnError(
                f"{self.folder} holds a run on other corpora, and the two would mix. Choose another --out."
            )
        return entries

    @classmethod
    @contextmanager
    def opened(cls, folder: Path, header: dict[str, Any]) -> Iterator["Record"]:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / ".lock").acquire(blocking=False)
        except Timeout:
            raise KLearnError(f"Another run is writing to {folder}. Wait, or choose another --out.") from None
        with lock:
            yield cls(folder, header)

    @contextmanager
    def workspace(self, name: str) -> Iterator[Path]:
        folder = self.folder / f".{name}"
        shutil.rmtree(folder, ignore_errors=True)  # a killed run may have left it
        (folder / "figures").mkdir(parents=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def lend(self, workspace: Path) -> list[Path]:
        """Copy the manifest and the results of every finished notebook there, for one that reads them."""
        with self._landing:
            self.save()
            sound = [entry for entry in self.entries.values() if entry["status"] == "ok"]
            names = {file for entry in sound if not entry["reads_others"] for file in entry["files"]}
            results = [path for path in self.folder.glob("figures/*.*") if f"figures/{path.name}" in names]
            copies = [shutil.copy(path, workspace / "figures") for path in results]
            return list(map(Path, [*copies, shutil.copy(self.folder / MANIFEST, workspace)]))

    def land(self, name: str, entry: dict[str, Any], workspace: Path) -> None:
        """Call it from a worker thread, which Ctrl-C does not reach. Even a kill leaves the manifest true."""
        files = {} if entry["status"] == "skipped" else _files(workspace)
        entry = entry | {"data": self._data, "plugins": self.header["plugins"], "files": files}
        with self._landing:
            for page in (REPORT, INDEX):
                (self.folder / page).unlink(missing_ok=True)
            for other, earlier in self.entries.items():
                if other == name or (earlier["reads_others"] and not entry["reads_others"]):
                    earlier |= {"status": "stale", "reason": f"{name} has run since. Run it again."}
            self.save()
            self._remove_stale_files()
            for file in files:
                (self.folder / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(workspace / file, self.folder / file)
            self.entries[name] = entry
            self.save()

    def _remove_stale_files(self) -> None:
        """But not one that the user has edited, or that another notebook has come to make."""
        stale = [entry for entry in self.entries.values() if entry["status"] == "stale"]
        kept = {file for entry in self.entries.values() if entry not in stale for file in entry["files"]}
        for entry in stale:
            for file, sha256 in entry["files"].items():
                if file not in kept and _sha256(self.folder / file) == sha256:
                    (self.folder / file).unlink()
            entry["files"] = {}

    def _caveat(self, entry: dict[str, Any]) -> str:
        settings = ", ".join(f"{name}={without_folders(value)}" for name, value in entry["settings"].items())
        plugins = self.header["plugins"]
        found = {
            f"made with {settings}": settings,
            "made before the data changed": entry["data"] != self._data and not entry.get("own_data"),
            "made before the plugin changed": any(
                plugins.get(name, sha256) != sha256 for name, sha256 in entry.get("plugins", {}).items()
            ),
            "its notebook failed": entry["status"] == "failed",
            EDITED: _is_edited(self.folder, entry),
        }
        return "; ".join(text for text, applies in found.items() if applies)

    def save(self) -> dict[str, Any]:
        entries = {name: entry | {"caveat": self._caveat(entry)} for name, entry in self.entries.items()}
        manifest = self.header | {
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            "seconds": round(time.perf_counter() - self._started, 1),
            "notebooks": dict(sorted(entries.items())),
        }
        write_text(self.folder / MANIFEST, json.dumps(manifest, indent=1))
        return manifest
