"""Checks the licences of everything that a build holds. With a path, it also writes their texts there."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from license_expression import Licensing

REPOSITORY = Path(__file__).parents[1]
ALLOWED = {
    *("0BSD", "Apache-2.0", "Apache-2.0 WITH LLVM-exception", "BSD-2-Clause", "BSD-3-Clause", "BSL-1.0", "CC0-1.0"),
    *("CDLA-Permissive-2.0", "ISC", "MIT", "MIT-0", "OFL-1.1", "Unicode-3.0", "Unlicense", "Zlib", "bzip2-1.0.6"),
}
# Vite's CSS compiler runs during the build, and none of it is shipped.
BUILD_TOOLS = ("node_modules/lightningcss",)


class Package(NamedTuple):
    name: str
    licence: str | None
    folder: Path


def packages() -> Iterator[Package]:
    command = ["cargo", "metadata", "--locked", "--format-version", "1"]
    for crate in json.loads(subprocess.check_output(command, cwd=REPOSITORY))["packages"]:
        if crate["source"]:
            yield Package(f"{crate['name']} {crate['version']}", crate["license"], Path(crate["manifest_path"]).parent)
    for path, module in json.loads((REPOSITORY / "studio/package-lock.json").read_text())["packages"].items():
        if path and not module.get("dev") and not path.startswith(BUILD_TOOLS):
            name = f"{path.rpartition('node_modules/')[2]} {module['version']}"
            yield Package(name, module.get("license"), REPOSITORY / "studio" / path)


def is_allowed(licence: str | None) -> bool:
    if not licence:
        return False
    licensing = Licensing()
    # Old crates write a slash for OR.
    expression = licensing.parse(licence.replace("/", " OR "))
    verdicts = {it: licensing.TRUE if str(it) in ALLOWED else licensing.FALSE for it in expression.get_symbols()}
    return bool(expression.subs(verdicts, simplify=True) == licensing.TRUE)


def notice(package: Package) -> str:
    files = [path for path in package.folder.glob("*") if path.name.upper().startswith(("LICEN", "COPYING", "NOTICE"))]
    texts = [path.read_text(errors="replace") for path in sorted(files) if path.is_file()]
    return "\n\n".join([f"=== {package.name} ({package.licence})", *texts]) + "\n\n"


if __name__ == "__main__":
    found = list(packages())
    if refused := [f"{package.name}: {package.licence}" for package in found if not is_allowed(package.licence)]:
        sys.exit("These licences are not allowed:\n" + "\n".join(refused))
    for target in sys.argv[1:]:
        Path(target).write_text("".join(map(notice, found)))
    print(f"The licences of {len(found)} packages are allowed.")
