"""Where a model's GGUF files are: on disk, on the hub, or made once from its checkpoint."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from groundway.core.cache import digest
from groundway.core.errors import GroundwayError, ModelError
from groundway.core.extras import require
from groundway.core.files import cache_folder, readable_file, user_path
from groundway.core.progress import Progress
from groundway.models.presets import Preset

_PREFERRED_QUANTISATIONS = ("q4_k_m", "q4_0", "q8_0", "")
_PROJECTOR = "mmproj"  # in the name of the file that holds a model's eyes
_CHECKPOINT_FILES = ["*.safetensors", "*.json", "*.jinja"]


class GgufFiles(NamedTuple):
    model: Path
    projector: Path | None
    revision: str


def gguf_files(preset: Preset, progress: Progress) -> GgufFiles:
    """For a GGUF file, a checkpoint's folder, `OWNER/REPO` of either kind, or `OWNER/REPO:PART_OF_A_FILE_NAME`."""
    repo, _, wanted = preset.model_id.partition(":")
    path = user_path(preset.model_id)
    if path.is_dir():
        return _quantised(path, path.resolve().name, file_revision(path.iterdir()), progress)
    if path.is_file() or repo.count("/") != 1 or repo.startswith((".", "/", "~")) or repo.endswith(".gguf"):
        return _own_file(readable_file(path, "model file"))
    try:
        return _from_hub(repo, wanted, preset, progress)
    except GroundwayError:
        raise
    except Exception as error:  # The hub's errors share no base class.
        raise ModelError(f"Can't get the model {repo}: {first_line(error)}. Check the name and the network.") from error


def _own_file(path: Path) -> GgufFiles:
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise ModelError(f"{path} is not a GGUF file. For a Hugging Face checkpoint, name its folder.")
    projector = path.with_name(f"{_PROJECTOR}-{path.name}")
    return GgufFiles(path, projector if projector.is_file() else None, file_revision([path]))


def _from_hub(repo: str, wanted: str, preset: Preset, progress: Progress) -> GgufFiles:
    name = repo.partition("/")[2]
    if preset.revision and (made := _made_before(name, preset.revision)):
        return made
    if preset.published_gguf:
        with suppress(Exception):  # whatever keeps it from us, the checkpoint will do
            return _download(preset.published_gguf, _file_names(preset.published_gguf, None), wanted, None)
    names = [] if preset.published_gguf else _file_names(repo, preset.revision)
    if any(each.endswith(".gguf") for each in names):
        return _download(repo, names, wanted, preset.revision)
    hub = require("huggingface_hub", extra="local")
    commit = Path(hub.hf_hub_download(repo, "config.json", revision=preset.revision)).parent.name
    if made := _made_before(name, commit):
        return made
    progress(f"No GGUF file of {name} is to be had, so its checkpoint is fetched and quantised, this once.")
    folder = hub.snapshot_download(repo, revision=commit, allow_patterns=_CHECKPOINT_FILES, ignore_patterns="*/*")
    return _quantised(Path(folder), name, commit, progress)


def _file_names(repo: str, revision: str | None) -> list[str]:
    hub = require("huggingface_hub", extra="local")
    try:
        return list(hub.list_repo_files(repo, revision=revision))
    except Exception as unreachable:  # Offline, in any of its forms: choose among the files that are here.
        for cached in hub.scan_cache_dir().repos:
            if cached.repo_id == repo:
                return [file.file_name for each in cached.revisions for file in each.files]
        raise unreachable


def _download(repo: str, names: list[str], wanted: str, revision: str | None) -> GgufFiles:
    fetch = require("huggingface_hub", extra="local").hf_hub_download
    name = choose_file([each for each in names if _PROJECTOR not in each], wanted)
    model = Path(fetch(repo, name, revision=revision))
    commit = model.parents[name.count("/")].name
    projectors = [each for each in names if _PROJECTOR in each]
    projector = Path(fetch(repo, choose_file(projectors, ""), revision=commit)) if projectors else None
    return GgufFiles(model, projector, commit)


def choose_file(names: list[str], wanted: str) -> str:
    whole = sorted(name for name in names if name.endswith(".gguf") and "-of-0" not in name)
    for part in [wanted.lower()] if wanted else _PREFERRED_QUANTISATIONS:
        if matches := [name for name in whole if part in name.lower()]:
            return matches[0]
    raise ModelError(f"No single-file model matches {wanted!r}. The repository has: {', '.join(whole) or 'none'}.")


def _made_path(name: str, revision: str) -> Path:
    return cache_folder("models") / f"{name}-{digest(revision)[:12]}.gguf"


def _made_before(name: str, revision: str) -> GgufFiles | None:
    path = _made_path(name, revision)
    return _own_file(path)._replace(revision=revision) if path.is_file() else None


def _quantised(checkpoint: Path, name: str, revision: str, progress: Progress) -> GgufFiles:
    require("gguf", extra="local")
    from groundway.models.local.quantising import quantise

    target = _made_path(name, revision)
    lock = FileLock(target.with_suffix(".lock"))
    try:
        lock.acquire(timeout=1)
    except Timeout:
        progress(f"Waiting for another process, which is quantising {name}.")
        lock.acquire()
    try:
        if not target.is_file():
            quantise(checkpoint, target, target.with_name(f"{_PROJECTOR}-{target.name}"), progress)
    except (OSError, ValueError, KeyError) as error:
        raise ModelError(
            f"Can't quantise {checkpoint}: {first_line(error)}. It must be a whole checkpoint in safetensors, "
            f"and {target.parent} needs room for a third of its size."
        ) from error
    finally:
        lock.release()
    return _own_file(target)._replace(revision=revision)


def file_revision(paths: Iterable[Path]) -> str:
    """Stands for the commit of weights that are local files: it changes when they do."""
    stamps = sorted((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.is_file())
    return "files-" + digest(stamps)[:12]


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")
