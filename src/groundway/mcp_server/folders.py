"""The folders that an agent may read and write in."""

import os
from collections.abc import Iterable
from pathlib import Path

from groundway.core.errors import InputError
from groundway.core.files import user_path


class Folders:
    def __init__(self, folders: Iterable[Path]) -> None:
        self.roots = [user_path(folder).resolve() for folder in folders]
        for root in self.roots:
            if not root.is_dir():
                raise InputError(f"{root} is not a folder. Check `folder`.")

    def to_read(self, name: str) -> Path:
        path = self._inside(name)
        if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long
            raise InputError(f"There is no file {path}. Check the name.")
        return path

    def to_write(self, name: str) -> Path:
        path = self._inside(name)
        if os.path.lexists(path):
            raise InputError(f"{path} exists, and no file is ever replaced. Choose a new name.")
        return path

    def _inside(self, name: str) -> Path:
        """The real path, with links followed. A relative name starts from the first folder."""
        if not self.roots:
            raise InputError("This server may touch no files. It must be started with a `folder`.")
        if "\0" not in name:
            path = Path(os.path.realpath(self.roots[0] / name))
            if any(path.is_relative_to(root) for root in self.roots):
                return path
        raise InputError(f"{name!r} is outside this server's folders. Use one of: {', '.join(map(str, self.roots))}.")
