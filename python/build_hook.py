"""Compiles the command and the extension, and puts them in the wheel."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags


class CargoHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root, shared = Path(self.root), os.environ.get("CARGO_TARGET_DIR")
        features = os.environ.get("DOCWORD_EXTENSION_FEATURES", "embeddings")
        command = build(root, "bin", shared)
        # A folder of its own, since the two crates' libraries have the same name.
        extension = build(root / "ext", "cdylib", shared and os.path.join(shared, "ext"), f"--features={features}")

        # Neither binary links to Python, so one wheel serves every version of it.
        build_data.update(pure_python=False, tag=f"py3-none-{next(iter(platform_tags()))}")
        if version != "editable":
            build_data["force_include"][str(command)] = f"docword/bin/{command.name}"
            build_data["force_include"][str(extension)] = f"docword/bin/libdocword{extension.suffix}"


def build(crate: Path, kind: str, target_dir: str | None, *options: str) -> Path:
    """Builds a crate, and returns the file that its target of this kind became."""
    cargo = shutil.which("cargo")
    if cargo is None:
        raise RuntimeError("building docword needs Rust's cargo on the PATH: see https://rustup.rs")
    command = [cargo, "build", "--release", "--locked", "--message-format=json-render-diagnostics", *options]
    command += [f"--manifest-path={crate / 'Cargo.toml'}", f"--target-dir={target_dir or crate / 'target'}"]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    messages = [json.loads(line) for line in output.splitlines()]
    artifacts = [m for m in messages if m["reason"] == "compiler-artifact" and kind in m["target"]["kind"]]
    return Path(artifacts[-1]["filenames"][0])
